extern crate std;

use std::collections::VecDeque;
use std::vec;
use std::vec::Vec;

use proptest::prelude::*;
use sneq_formats::message::{
    self, CHUNK_BYTES, Cut, Frame, Job, Kernel, ModelFault, Receiver, Refusal, Reply, Sample,
};
use sneq_formats::model::Model;
use sneq_formats::signature::SignatureFault;

use super::*;
use crate::retrieve::{Filter, Hit, Query, Retriever, Scan};
use crate::store::Anyone;
use crate::store::mock::{Flash, SLOT_BYTES, at_start, key, model, parts, signed};

const WORKSPACE_BYTES: usize = 4096;
const POINTS: [u8; 12] = [90, 3, 85, 9, 88, 1, 2, 70, 6, 75, 5, 72];
const JOB: Job = Job {
    points: 6,
    dims: 2,
    sample: Sample::U8,
    clusters: 2,
    kernel: Kernel::Sign,
    centre: true,
    seed: 0,
};

/// A host that sends bytes whatever the replies, and keeps those.
struct Script {
    input: VecDeque<u8>,
    replies: Vec<Receiver>,
}

impl Link for Script {
    fn receive(&mut self) -> Option<u8> {
        self.input.pop_front()
    }

    fn send(&mut self, frame: &[u8]) {
        let mut receiver = Receiver::new();
        assert!(frame.iter().any(|&byte| receiver.push(byte)));
        if receiver.message() != Some(Reply::Working) {
            self.replies.push(receiver);
        }
    }
}

impl Script {
    fn run_in(workspace_bytes: usize, flash: &mut Flash, input: &[u8]) -> Script {
        Script::trusting(Anyone, workspace_bytes, flash, input)
    }

    fn trusting(
        trust: impl Trust,
        workspace_bytes: usize,
        flash: &mut Flash,
        input: &[u8],
    ) -> Script {
        let mut script = Script {
            input: input.to_vec().into(),
            replies: Vec::new(),
        };
        let mut store = Store::trusting(trust, flash, SLOT_BYTES).unwrap();
        serve(
            "test",
            &mut script,
            &mut store,
            &mut vec![0; workspace_bytes],
        );
        assert!(script.input.is_empty());
        script
    }

    fn run(flash: &mut Flash, input: &[u8]) -> Script {
        Script::run_in(WORKSPACE_BYTES, flash, input)
    }

    fn replies(&self) -> Vec<Reply<'_>> {
        (self.replies.iter().map(|reply| reply.message().unwrap())).collect()
    }

    fn last(&self) -> Reply<'_> {
        *self.replies().last().unwrap()
    }
}

fn frames(requests: &[Request<'_>]) -> Vec<Vec<u8>> {
    let frame = |(sequence, request)| Frame::new(sequence, request).unwrap().bytes().to_vec();
    (1..).zip(requests).map(frame).collect()
}

fn wire(requests: &[Request<'_>]) -> Vec<u8> {
    frames(requests).concat()
}

fn transfer<'a>(begin: Request<'a>, bytes: &'a [u8]) -> Vec<Request<'a>> {
    let chunks = (0..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES));
    let data = chunks.map(|(offset, bytes)| Request::Data { offset, bytes });
    [begin]
        .into_iter()
        .chain(data)
        .chain([Request::End])
        .collect()
}

fn push(file: &[u8]) -> Vec<Request<'_>> {
    let length = file.len() as u32;
    transfer(Request::BeginModel { length }, file)
}

fn top(members: &[u8], skip: u8, count: u8) -> Request<'_> {
    Request::Recommend {
        members,
        skip,
        count,
    }
}

fn with_model() -> Flash {
    Flash::holding(&model(1), &[])
}

#[test]
fn a_pushed_model_answers_as_the_retriever_does_in_just_its_workspace() {
    let file = model(2);
    let model = Model::open(&file).unwrap();
    let needed = Scan::Small.workspace_bytes(&model);
    let (workspace, hits) = (&mut vec![0; needed], &mut [Hit::default(); 25]);
    let mut retriever = Retriever::new(&model, Scan::Small, workspace).unwrap();
    let best = retriever
        .top_k(Query::Node(7), &Filter::default(), hits)
        .unwrap();
    let expected: Vec<u8> = (best[5..].iter())
        .flat_map(|hit| message::pack_hit(hit.node, hit.score))
        .collect();

    let member = message::pack_member(7, 1);
    let input = wire(&[&push(&file)[..], &[top(&member, 5, 20)]].concat());
    for room in [needed, WORKSPACE_BYTES] {
        let script = Script::run_in(room, &mut with_model(), &input);
        assert_eq!(script.last(), Reply::Hits(&expected));
    }
    let script = Script::run_in(needed - 1, &mut with_model(), &input);
    let needed = needed as u32;
    assert_eq!(script.last(), Reply::Refused(Refusal::Workspace { needed }));
}

#[test]
fn a_history_is_answered_as_the_retriever_does_unless_it_is_too_long() {
    let (file, history) = (model(1), [3, 9, 3]);
    let model = Model::open(&file).unwrap();
    let (workspace, hits) = (&mut [0; WORKSPACE_BYTES], &mut [Hit::default(); 20]);
    let mut retriever = Retriever::new(&model, Scan::Small, workspace).unwrap();
    let ask = |nodes: &[u8], allow_seen| {
        let request = Request::History {
            nodes,
            skip: 0,
            count: 20,
            allow_seen,
        };
        Script::run(&mut with_model(), &wire(&[request]))
    };
    for allow_seen in [false, true] {
        let filter = Filter::default().allow_seen(allow_seen);
        let best = retriever
            .top_k(Query::History(&history), &filter, hits)
            .unwrap();
        assert_eq!(best.iter().any(|hit| hit.node == 3), allow_seen);
        let expected = Vec::from_iter(
            best.iter()
                .flat_map(|hit| message::pack_hit(hit.node, hit.score)),
        );
        let script = ask(history.map(u32::to_le_bytes).as_flattened(), allow_seen);
        assert_eq!(script.last(), Reply::Hits(&expected));
    }
    let script = ask(&[0; 4 * (message::MAX_MEMBERS + 1)], false);
    assert_eq!(script.last(), Reply::Refused(Refusal::OutOfRange));
}

#[test]
#[cfg(feature = "taste")]
fn lists_that_were_put_are_answered_as_the_retriever_does_in_just_their_room() {
    use crate::retrieve::{Taste, Variety};

    let (file, words) = (model(1), [&[3, 9].repeat(40)[..], &[4, 5, 6]].concat());
    let model = Model::open(&file).unwrap();
    let lists = message::Lists {
        history: 80,
        dislikes: 1,
        denied: 2,
        ..Default::default()
    };
    let (query, variety) = (
        Query::Taste(&Taste {
            history: &words[..80],
            dislikes: &[4],
        }),
        Variety::percent(50),
    );
    let (workspace, hits) = (
        &mut [0; WORKSPACE_BYTES],
        &mut vec![Hit::default(); variety.pool(8)],
    );
    let mut retriever = Retriever::new(&model, Scan::Small, workspace).unwrap();
    let found = retriever
        .top_k(query, &Filter::default().except(&[5, 6]), hits)
        .unwrap()
        .len();
    let picks = retriever.diversify(&mut hits[..found], 8, variety);
    let expected = Vec::from_iter(
        picks[2..]
            .iter()
            .flat_map(|hit| message::pack_hit(hit.node, hit.score)),
    );
    let (node, bytes) = (
        picks[0].node,
        Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())),
    );
    let reason = Reply::Node(retriever.explain(query, node).unwrap().unwrap());

    let [first, second] = [(0, &bytes[..256]), (256, &bytes[256..])]
        .map(|(offset, bytes)| Request::Put { offset, bytes });
    let ask = Request::Ask {
        lists,
        k: 8,
        skip: 2,
        allow_seen: false,
        diverse: 50,
    };
    let needed = bytes.len() + 16 * variety.pool(8) + Scan::Small.workspace_bytes(&model);
    let room = needed.next_multiple_of(4);
    let script = Script::run_in(
        room,
        &mut with_model(),
        &wire(&[first, second, ask, Request::Explain { lists, node }, ask]),
    );
    assert_eq!(
        script.replies()[2..],
        [Reply::Hits(&expected), reason, Reply::Hits(&expected)]
    );
    let script = Script::run_in(room - 4, &mut with_model(), &wire(&[first, second, ask]));
    assert_eq!(
        script.last(),
        Reply::Refused(Refusal::Workspace {
            needed: needed as u32
        })
    );

    // Another query takes the workspace, and a reset loses it.
    let member = message::pack_member(7, 1);
    for requests in [
        &[first, second, top(&member, 0, 1), ask][..],
        &[first, ask],
        &[second],
    ] {
        assert_eq!(
            Script::run(&mut with_model(), &wire(requests)).last(),
            Reply::Refused(Refusal::OutOfOrder)
        );
    }
}

#[test]
fn a_request_that_is_sent_again_is_answered_again_and_carried_out_once() {
    let file = model(2);
    let twice: Vec<u8> = frames(&push(&file))
        .iter()
        .flat_map(|frame| frame.repeat(2))
        .collect();
    let flash = &mut with_model();
    let script = Script::run(flash, &twice);
    assert_eq!(script.replies(), vec![Reply::Done; 2 * push(&file).len()]);
    assert_eq!(at_start(flash), Some(file));
}

#[test]
fn a_link_that_ends_at_any_byte_leaves_the_old_model_or_the_new() {
    let (old, new) = (model(1), model(2));
    let input = wire(&push(&new));
    for before in [Flash::holding(&old, &[]), Flash::holding(&[], &old)] {
        for length in 0..input.len() {
            let flash = &mut before.clone();
            Script::run(flash, &input[..length]);
            let found = at_start(flash).unwrap();
            assert!(found == old || found == new, "cut after {length} bytes");
        }
    }
}

#[test]
fn a_frame_that_is_cut_or_has_a_flipped_bit_is_dropped_and_its_resend_is_taken() {
    let file = model(2);
    let frames = frames(&push(&file));
    let whole = &frames[2];
    // Without its last byte, a frame is still ended by the next one's first.
    let cut = (0..whole.len() - 1).map(|length| whole[..length].to_vec());
    let flipped = (8..8 * (whole.len() - 1)).map(|bit| {
        let mut frame = whole.clone();
        frame[bit / 8] ^= 1 << (bit % 8);
        frame
    });
    for bad in cut.chain(flipped) {
        let flash = &mut with_model();
        let script = Script::run(
            flash,
            &[&frames[..2], &[bad], &frames[2..]].concat().concat(),
        );
        assert_eq!(script.replies(), vec![Reply::Done; frames.len()]);
        assert_eq!(at_start(flash).as_ref(), Some(&file));
    }
}

#[test]
fn an_oversized_frame_is_dropped_even_with_a_valid_checksum() {
    for length in [300, 1000, 100_000] {
        // Sequence 1, a request, and ones, in COBS blocks of 254 bytes.
        let mut plain = vec![1; length];
        plain.extend(message::checksum(&plain).to_le_bytes());
        assert!(!plain.contains(&0));
        let blocks = plain
            .chunks(254)
            .map(|block| [&[block.len() as u8 + 1], block].concat());
        let input: Vec<u8> = blocks.flatten().chain(wire(&[Request::End])).collect();
        let flash = &mut with_model();
        let script = Script::run(flash, &input);
        assert_eq!(script.replies(), [Reply::Refused(Refusal::OutOfOrder)]);
        assert_eq!(flash.bytes, with_model().bytes);
    }
}

#[test]
fn each_mistake_has_its_refusal_and_the_model_stays() {
    use Refusal::*;
    let (file, member) = (model(2), message::pack_member(0, 1));
    let (stranger, crowd) = (message::pack_member(9999, 1), member.repeat(43));
    let mut newer = file.clone();
    newer[4] = 9;
    let version = ModelFault::Version {
        found: 9,
        supported: 1,
    };
    let without = |index| {
        let mut requests = push(&file);
        requests.remove(index);
        requests
    };
    let cluster = |job| vec![Request::Cluster { job, checksum: 1 }];
    let stream = Request::BeginStream { job: JOB, bits: 32 };
    let room = SLOT_BYTES as u32;
    for (requests, refusal) in [
        (without(0), OutOfOrder),
        (without(2), OutOfOrder),
        (without(push(&file).len() - 2), OutOfOrder),
        (
            transfer(Request::BeginModel { length: 10 }, &file),
            OutOfOrder,
        ),
        (push(&file[..1000]), BadModel(ModelFault::Damaged)),
        (push(&newer), BadModel(version)),
        (
            vec![Request::BeginModel { length: u32::MAX }],
            TooLarge { room },
        ),
        (
            vec![Request::BeginPoints { length: u32::MAX }],
            TooLarge { room: 2 * room },
        ),
        (vec![top(&member, 0, 21)], OutOfRange),
        (vec![top(&member, 81, 20)], OutOfRange),
        (vec![top(&crowd, 0, 1)], OutOfRange),
        (vec![top(&stranger, 0, 1)], UnknownNode),
        (vec![Request::Name { node: u32::MAX }], UnknownNode),
        (vec![Request::Classify { node: 0 }], NoClasses),
        (vec![Request::Labels { first: 0 }], OutOfOrder),
        (cluster(JOB), NoPoints),
        (cluster(Job { clusters: 7, ..JOB }), OutOfRange),
        (transfer(stream, &POINTS[..11]), OutOfOrder),
        (transfer(stream, &[1; 14]), OutOfOrder),
    ] {
        let flash = &mut with_model();
        let script = Script::run(flash, &wire(&requests));
        let replies = script.replies();
        assert_eq!(replies.len(), requests.len());
        let first = replies.iter().find(|&&reply| reply != Reply::Done);
        assert_eq!(first, Some(&Reply::Refused(refusal)), "{:?}", requests[0]);
        assert_eq!(at_start(flash), Some(model(1)));
    }
}

#[test]
fn what_cannot_be_answered_is_refused() {
    let name = wire(&[Request::Name { node: 0 }]);
    let refused = |flash: &mut Flash, input: &[u8], refusal| {
        assert_eq!(Script::run(flash, input).last(), Reply::Refused(refusal));
    };
    refused(
        &mut Flash::holding(&[], &[]),
        &name,
        Refusal::NoModel(ModelFault::Empty),
    );
    let from_a_later_version = Frame::new(1, &100_u8).unwrap();
    refused(
        &mut with_model(),
        from_a_later_version.bytes(),
        Refusal::Unsupported,
    );

    let mut parts = parts(0);
    parts.codes.truncate(4);
    parts.names = Some(vec!["n".repeat(400)]);
    let flash = &mut Flash::holding(&parts.to_bytes().unwrap(), &[]);
    refused(flash, &name, Refusal::NameTooLong);
}

#[test]
fn stored_and_streamed_points_are_clustered_in_just_the_workspace_reported() {
    let checksum = message::checksum(&POINTS);
    let mut stored = transfer(Request::BeginPoints { length: 12 }, &POINTS);
    stored.push(Request::Cluster { job: JOB, checksum });
    let streamed = transfer(Request::BeginStream { job: JOB, bits: 64 }, &POINTS);
    for requests in [stored, streamed] {
        let Reply::Clustered(outcome) = Script::run(&mut with_model(), &wire(&requests)).last()
        else {
            panic!("the clustering was refused");
        };
        let needed = outcome.workspace_bytes;
        let input = wire(&[&requests[..], &[Request::Labels { first: 1 }]].concat());
        let script = Script::run_in(needed as usize, &mut with_model(), &input);
        assert_eq!(script.last(), Reply::Labels(&[0, 0, 1, 1, 1]));
        let script = Script::run_in(needed as usize - 1, &mut with_model(), &input);
        assert!((script.replies()).contains(&Reply::Refused(Refusal::Workspace { needed })));
    }
}

fn any_job() -> impl Strategy<Value = Job> {
    let cut = prop_oneof![
        Just(Cut::Default),
        (0..200_000_u32).prop_map(Cut::Threshold),
        (0..2_000_000_u32).prop_map(Cut::Density)
    ];
    let kernel = (0..6_usize, 0..6_u8, cut).prop_map(|(kind, bits, cut)| {
        use Kernel::*;
        [
            Sign,
            Binary(cut),
            Quantised(bits, cut),
            Sparse(cut),
            Neighbours,
            Linear,
        ][kind]
    });
    let sample = prop::sample::select(&[Sample::I8, Sample::U8, Sample::I16]);
    let points = prop_oneof![4 => 0..24_u32, 1 => any::<u32>()];
    let dims = prop_oneof![4 => 0..12_u16, 1 => any::<u16>()];
    let clusters = prop_oneof![4 => 0..5_u8, 1 => any::<u8>()];
    (points, dims, sample, clusters, kernel, any::<(bool, u32)>()).prop_map(
        |(points, dims, sample, clusters, kernel, (centre, seed))| Job {
            points,
            dims,
            sample,
            clusters,
            kernel,
            centre,
            seed,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    })]

    #[test]
    fn noise_between_frames_changes_nothing(
        noise in prop::collection::vec(prop::collection::vec(prop_oneof![0..3_u8, any::<u8>()], 0..700), 12),
    ) {
        let file = model(2);
        let frames = frames(&push(&file));
        let input: Vec<u8> = noise.iter().zip(&frames).flat_map(|(noise, frame)| [&noise[..], frame].concat()).collect();
        let flash = &mut with_model();
        let script = Script::run(flash, &input);
        prop_assert_eq!(script.replies(), vec![Reply::Done; frames.len()]);
        prop_assert_eq!(at_start(flash), Some(file));
    }

    #[test]
    fn any_intact_frame_gets_one_reply_and_leaves_the_model(
        messages in prop::collection::vec((0..14_u8, prop::array::uniform16(prop_oneof![0..8_u8, any::<u8>()])), 0..30),
    ) {
        let frame = |(sequence, message)| Frame::new(sequence, message).unwrap().bytes().to_vec();
        let input: Vec<u8> = (0..).zip(&messages).flat_map(frame).collect();
        let flash = &mut with_model();
        prop_assert_eq!(Script::run(flash, &input).replies().len(), messages.len());
        prop_assert_eq!(at_start(flash), Some(model(1)));
    }

    #[test]
    fn any_job_is_clustered_or_refused(
        job in any_job(),
        bits in prop_oneof![Just(32), any::<u16>()],
        values in prop::collection::vec(any::<u8>(), 600),
    ) {
        let bytes = &values[..(job.points as usize * job.point_bytes()).min(values.len())];
        let mut stored = transfer(Request::BeginPoints { length: bytes.len() as u32 }, bytes);
        stored.push(Request::Cluster { job, checksum: message::checksum(bytes) });
        for requests in [stored, transfer(Request::BeginStream { job, bits }, bytes)] {
            let flash = &mut with_model();
            let script = Script::run(flash, &wire(&requests));
            prop_assert_eq!(script.replies().len(), requests.len());
            prop_assert!(matches!(script.last(), Reply::Clustered(_) | Reply::Refused(_)));
            prop_assert_eq!(&flash.bytes[..2 * SLOT_BYTES], &with_model().bytes[..2 * SLOT_BYTES]);
        }
    }
}

#[test]
fn with_a_key_a_whole_file_with_no_end_changes_nothing_and_nothing_is_learned() {
    let (old, unsigned) = (signed(&model(1), 1, 5), model(2));
    let member = message::pack_member(7, 1);
    let description = crate::monitor::Description::new(crate::monitor::Framing::points(2).unwrap());
    let section = &mut [0; 24];
    let teach = Request::Teach(message::Lesson::new(&description, section));
    let guard = Request::Watch {
        hold: 1,
        learn: true,
    };
    let questions = [top(&member, 0, 5), Request::Key, teach, guard];
    let whole = push(&unsigned);
    let unended = &whole[..whole.len() - 1];

    // Slot A is the spare one.
    let flash = &mut Flash::holding(&[], &old);
    let before = Script::trusting(key(1), WORKSPACE_BYTES, flash, &wire(&questions));
    let (key_bytes, refused) = (&key(1).0, Reply::Refused(Refusal::SignedOnly));
    let stated = Reply::Key {
        key: key_bytes,
        release: 5,
    };
    assert!(matches!(before.replies()[0], Reply::Hits(_)));
    assert_eq!(before.replies()[1..], [stated, refused, refused]);
    for front in [unended, &[]] {
        let input = wire(&[front, &questions].concat());
        let after = Script::trusting(key(1), WORKSPACE_BYTES, flash, &input);
        assert_eq!(after.replies()[front.len()..], before.replies());
        assert!(flash.bytes.starts_with(&unsigned));
    }
    assert_eq!(
        Script::trusting(key(1), WORKSPACE_BYTES, flash, &wire(&whole)).last(),
        Reply::Refused(Refusal::BadSignature(SignatureFault::Missing))
    );
    let keyless = Script::run(flash, &wire(&[Request::Info, Request::Key]));
    assert_eq!(keyless.last(), Reply::Refused(Refusal::Unsupported));
}

#[test]
fn torn_points_are_asked_for_again() {
    let (job, checksum) = (JOB, message::checksum(&POINTS));
    let cluster = [Request::Cluster { job, checksum }];
    let sent = transfer(Request::BeginPoints { length: 12 }, &POINTS);
    let flash = &mut with_model();
    Script::run(flash, &wire(&sent));
    flash.torn.push(2 * SLOT_BYTES + 8);
    let script = Script::run(flash, &wire(&[&cluster, &sent[..], &cluster].concat()));
    assert_eq!(script.replies()[0], Reply::Refused(Refusal::NoPoints));
    assert!(matches!(script.last(), Reply::Clustered(_)));
}
