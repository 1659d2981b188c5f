//! Counting top-10 queries, and logging their answers for the host to check.

use defmt::unwrap;
use sneq_runtime::model::Model;
use sneq_runtime::retrieve::{Error, Filter, Hit, Query, Retriever, Scan};

use crate::meter;

const TOP: usize = 10;

/// The loaded bytes from the model's first on. It may follow a few that were never loaded.
pub fn loaded_model() -> &'static [u8] {
    let offset = crate::loaded().iter().position(|&byte| byte != 0);
    &crate::loaded()[unwrap!(offset)..]
}

/// Queries of one node each, spread evenly over the nodes.
pub fn of_nodes(model: &Model<'_>) -> impl Iterator<Item = Query<'static>> + Clone {
    const QUERIES: u32 = 16;
    let nodes = model.nodes();
    (0..QUERIES).map(move |query| Query::Node(query * nodes / QUERIES))
}

/// Reports the instructions a node that `queries` take on average as `name`, and their most RAM as `ram_name`.
/// Unless `THOUSANDTHS` is 1000, they visit only so many of the nodes, in the model's cells.
#[inline(never)]
pub fn count<'a, const THOUSANDTHS: u32>(
    model: &Model<'_>,
    scan: Scan,
    queries: impl Iterator<Item = Query<'a>>,
    [name, ram_name]: [&str; 2],
) {
    let memory = &mut [0; 8192];
    let workspace = unwrap!(memory.get_mut(..scan.workspace_bytes(model)));
    let (mut instructions, mut nodes, mut stack) = (0, 0, 0);
    for (number, query) in (0_u32..).zip(queries) {
        let hits = &mut [Hit::default(); TOP];
        let ((found, counted), used) = meter::stack_bytes(|| {
            meter::instructions(|| top::<THOUSANDTHS>(model, scan, workspace, query, hits))
        });
        instructions += counted;
        nodes += u64::from(model.nodes());
        stack = stack.max(used);
        for hit in unwrap!(found) {
            defmt::println!("hit {=u32} {=u32} {=i64}", number, hit.node, hit.score);
        }
    }
    meter::report(name, instructions, nodes);
    let ram = size_of::<Model>() + workspace.len() + size_of::<[Hit; TOP]>() + stack;
    meter::report(ram_name, ram as u64, 1);

    let needed = workspace.len();
    let short = Retriever::new(model, scan, &mut workspace[1..]).err();
    defmt::assert!(
        short == Some(Error::Workspace { needed }),
        "a byte less must be refused"
    );
}

fn top<'hits, const THOUSANDTHS: u32>(
    model: &Model<'_>,
    scan: Scan,
    workspace: &mut [u8],
    query: Query<'_>,
    hits: &'hits mut [Hit],
) -> Result<&'hits [Hit], Error> {
    let (mut retriever, all) = (Retriever::new(model, scan, workspace)?, &Filter::default());
    match THOUSANDTHS {
        1000 => retriever.top_k(query, all, hits),
        _ => retriever.top_k_in_cells(model.nodes() * THOUSANDTHS / 1000, query, all, hits),
    }
}
