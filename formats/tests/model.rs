//! The model file: what is written is read back, and what is damaged is refused.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sneq_formats::model::{Class, Error, Model, ModelParts, Name, Shape};

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Arbitrary-looking bytes.
fn noise(seed: u32) -> impl Iterator<Item = u8> {
    std::iter::successors(Some(seed), |state| {
        Some(state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453))
    })
    .skip(1)
    .map(|state| (state >> 24) as u8)
}

fn plain(codebooks: usize, words: usize, dims: usize, nodes: usize) -> ModelParts {
    let values = noise(1)
        .take(codebooks * words * dims)
        .map(u8::cast_signed)
        .collect();
    let codes = noise(2)
        .take(nodes * codebooks)
        .map(|byte| byte & (words - 1) as u8)
        .collect();
    ModelParts::new(
        Shape::new(codebooks, words, dims).unwrap(),
        0.5,
        values,
        codes,
    )
}

fn with_every_section(mut parts: ModelParts, classes: usize) -> ModelParts {
    let nodes = 0..parts.nodes();
    parts.bias = Some(
        noise(3)
            .take(parts.shape.total_words())
            .map(|byte| i32::from(byte) - 99)
            .collect(),
    );
    parts.names = Some(nodes.clone().map(|node| format!("n{node}")).collect());
    parts.display_names = Some(nodes.map(|node| "é".repeat(node % 3)).collect());
    parts.classes = (0..classes)
        .map(|class| Class {
            name: format!("class number {class}"),
            vector: noise(class as u32)
                .take(parts.shape.dims())
                .map(u8::cast_signed)
                .collect(),
            intercept: 5 - class as i32,
        })
        .collect();
    parts
}

fn small_file() -> Vec<u8> {
    with_every_section(plain(3, 8, 2, 5), 2).to_bytes().unwrap()
}

/// Makes the header agree with an edited body.
fn resealed(mut file: Vec<u8>) -> Vec<u8> {
    let length = file.len() as u32;
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&file[16..]);
    file[8..12].copy_from_slice(&length.to_le_bytes());
    file[12..16].copy_from_slice(&checksum.to_le_bytes());
    file
}

fn with_extra_section(name: &str, required: bool) -> Vec<u8> {
    let mut file = small_file();
    file[16] += 1;
    file.push(name.len() as u8);
    file.extend(name.as_bytes());
    file.extend([u8::from(required), 2, 7, 7]);
    resealed(file)
}

fn name() -> impl Strategy<Value = Vec<String>> {
    prop_oneof![
        (0..2000u64, 1..300u64)
            .prop_map(|(first, count)| (first..first + count).map(|id| id.to_string()).collect()),
        any::<u64>().prop_map(|id| vec![id.to_string(), (id >> 5).to_string()]),
        "[-+0-9 ]{0,3}|\\PC{0,40}".prop_map(|text| vec![text]),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_shape_is_read_back(codebooks in 1..=64usize, bits in 1..=8usize, dims in 1..6usize, nodes in 1..100usize, classes in 0..4usize) {
        let mut parts = with_every_section(plain(codebooks, 1 << bits, dims, nodes), classes);
        parts.users = nodes as u32 / 2;
        let file = parts.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        prop_assert_eq!(model.packed_codes().len() * 8, nodes.next_multiple_of(32) * codebooks * bits);
        prop_assert_eq!(&ModelParts::from(&model), &parts);

        let mut vector = vec![0; dims];
        model.decode(0, &mut vector).unwrap();
        let word = |codebook: usize| &parts.words[((codebook << bits) + usize::from(parts.codes[codebook])) * dims..];
        let sum = |dim| (0..codebooks).map(|codebook| i16::from(word(codebook)[dim])).sum::<i16>();
        prop_assert_eq!(&vector, &(0..dims).map(sum).collect::<Vec<_>>());
        prop_assert_eq!(model.decode(nodes as u32, &mut vector), None);
    }

    #[test]
    fn names_come_back_as_typed(pieces in prop::collection::vec(name(), 1..12)) {
        let names = pieces.concat();
        let mut parts = plain(1, 2, 1, names.len());
        parts.names = Some(names.clone());
        let file = parts.to_bytes().unwrap();
        let stored = Model::open(&file).unwrap().names();
        prop_assert_eq!(&stored.iter().map(|name| name.to_string()).collect::<Vec<_>>(), &names);
        for (index, name) in (0..).zip(&names) {
            prop_assert_eq!(stored.get(index), Some(Name::from(name.as_str())));
        }
        prop_assert_eq!(stored.get(names.len() as u32), None);
    }
}

#[test]
fn a_default_model_takes_six_bytes_a_node_and_eight_kibibytes() {
    let mut parts = with_every_section(plain(12, 16, 32, 2977), 7);
    parts.names = Some((0..2977).map(|node| node.to_string()).collect());
    parts.display_names = None;
    assert!(parts.to_bytes().unwrap().len() <= 6 * 2977 + 8192);
}

#[test]
fn rising_ids_with_gaps_take_under_half_a_byte_each() {
    let ids: Vec<String> = (0..40_000)
        .zip(noise(4))
        .filter(|&(_, byte)| byte >= 64)
        .map(|(id, _)| id.to_string())
        .collect();
    let mut parts = plain(1, 2, 1, ids.len());
    let unnamed = parts.to_bytes().unwrap().len();
    parts.names = Some(ids);
    assert!(parts.to_bytes().unwrap().len() - unnamed < parts.nodes() / 2);
}

#[test]
fn the_writer_refuses_scores_that_could_overflow() {
    let mut parts = plain(16, 8, 128, 1);
    parts.words.fill(i8::MIN);
    assert_eq!(parts.score_bound(), 1 << 30);
    let mut bias = vec![0; 128];
    bias[9] = 1 - (1 << 30);
    parts.bias = Some(bias.clone());
    assert_eq!(
        Model::open(&parts.to_bytes().unwrap())
            .unwrap()
            .score_bound(),
        i32::MAX as u32
    );
    bias[9] -= 1;
    parts.bias = Some(bias);
    assert_eq!(parts.to_bytes(), Err(Error::ScoreOverflow));

    let mut long = plain(64, 16, 64, 1);
    long.words
        .iter_mut()
        .for_each(|value| *value = *value / 4 * 3);
    assert!(long.to_bytes().is_ok());
}

#[test]
fn the_writer_names_the_part_that_does_not_fit() {
    let refusal = |edit: fn(&mut ModelParts)| {
        let mut parts = with_every_section(plain(3, 8, 2, 5), 2);
        edit(&mut parts);
        parts.to_bytes().unwrap_err().to_string()
    };
    assert!(refusal(|parts| parts.codes[0] = 8).contains("`codes`"));
    assert!(refusal(|parts| parts.words.push(0)).contains("`words`"));
    assert!(refusal(|parts| parts.bias = Some(vec![0])).contains("`bias`"));
    assert!(refusal(|parts| parts.names = Some(vec![])).contains("`names`"));
    assert!(refusal(|parts| parts.classes[1].vector.push(0)).contains("`classes`"));
    assert!(refusal(|parts| parts.users = 5).contains("`shape`"));
    assert!(refusal(|parts| parts.scale = f32::NAN).contains("`shape`"));
}

#[test]
fn each_kind_of_damage_has_its_own_error() {
    let file = small_file();
    let error = |bytes: &[u8]| Model::open(bytes).unwrap_err();
    assert_eq!(error(&[0xFF; 4096]), Error::Erased);
    assert_eq!(error(&[0; 4096]), Error::Blank);
    assert_eq!(error(b"a,b\n1,2\n"), Error::NotAModel);
    for found in 0..file.len() {
        let needed = if found < 16 { 16 } else { file.len() };
        assert_eq!(error(&file[..found]), Error::Truncated { needed, found });
    }
    for bit in 0..file.len() * 8 {
        let mut flipped = file.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(
            error(&flipped) == Error::Checksum || bit < 12 * 8,
            "bit {bit}"
        );
    }
}

#[test]
fn the_mark_of_an_items_only_model_is_kept() {
    assert!(!Model::open(&small_file()).unwrap().is_items_only());
    let file = with_extra_section("items-only", false);
    let written = ModelParts::from(&Model::open(&file).unwrap())
        .to_bytes()
        .unwrap();
    assert!(Model::open(&written).unwrap().is_items_only());
}

#[test]
fn padding_after_a_model_is_ignored() {
    let file = small_file();
    let padded = [file.as_slice(), &[0xFF; 100]].concat();
    assert_eq!(Model::open(&padded).unwrap().as_bytes(), file);
}

#[test]
fn a_newer_version_is_refused_with_both_versions() {
    let mut file = small_file();
    file[4] = 2;
    assert_eq!(
        Model::open(&file).unwrap_err(),
        Error::Version {
            found: 2,
            supported: 1
        }
    );
}

#[test]
fn an_unknown_section_is_refused_by_name_only_if_required() {
    assert!(Model::open(&with_extra_section("notes", false)).is_ok());
    let error = Model::open(&with_extra_section("notes", true)).unwrap_err();
    assert!(matches!(error, Error::UnknownSection(name) if name.to_string() == "notes"));
    let error = Model::open(&with_extra_section("names", false)).unwrap_err();
    assert!(matches!(error, Error::BadSection(name) if name.to_string() == "names"));
}

#[test]
fn a_wrong_body_under_a_right_checksum_is_refused_or_is_whole() {
    let file = small_file();
    let mut refused = 0;
    for place in 16..file.len() {
        for byte in [0, 1, 2, 0x7F, 0x80, 0xFF] {
            let mut edited = file.clone();
            edited[place] = byte;
            match Model::open(&resealed(edited)) {
                Ok(model) => assert!(
                    ModelParts::from(&model).to_bytes().is_ok(),
                    "{byte} at {place}"
                ),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 100);
}
