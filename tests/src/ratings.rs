//! MovieLens's ratings, to cut into files and to score lists against.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::{real_data, succeeds};

/// One row of `ratings.csv`.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Rating {
    pub user: u32,
    pub film: u32,
    pub stars: f32,
    pub time: u32,
}

/// Each user's films.
pub type Lists = BTreeMap<u32, Vec<u32>>;

/// Every rating, oldest first, unless the data is not at hand.
pub fn read() -> Option<Vec<Rating>> {
    let text = std::fs::read_to_string(real_data("graphs/movielens/ratings.csv")?).unwrap();
    let rating = |line: &str| {
        let cells = Vec::from_iter(line.split(',').map(|cell| cell.parse::<f64>().unwrap()));
        let [user, film, _, time] = [0, 1, 2, 3].map(|column| cells[column] as u32);
        Rating {
            user,
            film,
            stars: cells[2] as f32,
            time,
        }
    };
    let mut ratings = Vec::from_iter(text.lines().skip(1).map(rating));
    ratings.sort_by_key(|rating| rating.time);
    Some(ratings)
}

/// Writes `ratings` as MovieLens does.
pub fn write<'a>(path: &Path, ratings: impl IntoIterator<Item = &'a Rating>) {
    let row = |Rating {
                   user,
                   film,
                   stars,
                   time,
               }: &Rating| format!("{user},{film},{stars},{time}\n");
    let rows = String::from_iter(ratings.into_iter().map(row));
    std::fs::write(path, format!("userId,movieId,rating,timestamp\n{rows}")).unwrap();
}

/// The films of `ratings` by user, in their order.
pub fn by_user(ratings: &[Rating]) -> Lists {
    let mut lists = Lists::new();
    (ratings.iter()).for_each(|rating| lists.entry(rating.user).or_default().push(rating.film));
    lists
}

/// What `sneq recommend` lists for each of `histories`, with these `words` after it.
pub fn recommended(folder: &Path, words: &str, histories: &Lists) -> Lists {
    let line = |(user, films): (&u32, &Vec<u32>)| {
        format!(
            "{user}{}\n",
            String::from_iter(films.iter().map(|film| format!(" {film}")))
        )
    };
    std::fs::write(
        folder.join("histories.txt"),
        String::from_iter(histories.iter().map(line)),
    )
    .unwrap();
    let printed = succeeds(
        folder,
        &format!("recommend {words} --histories histories.txt --format csv"),
    );
    let mut lists = Lists::new();
    for row in printed.lines().skip(1) {
        let cells = Vec::from_iter(row.split(',').take(3).map(|cell| cell.parse().unwrap()));
        lists.entry(cells[0]).or_default().push(cells[2]);
    }
    lists
}

/// The mean NDCG@10 of `lists`, in percent, over the users who have films to be `found`.
pub fn ndcg(lists: &Lists, found: &Lists) -> f64 {
    let gain = |rank: usize| (2.0 + rank as f64).log2().recip();
    let of_user = |(user, films): (&u32, &Vec<u32>)| {
        let wanted = BTreeSet::from_iter(films);
        let hits = (0..10)
            .zip(&lists[user])
            .filter(|(_, film)| wanted.contains(film));
        hits.map(|(rank, _)| gain(rank)).sum::<f64>()
            / (0..films.len().min(10)).map(gain).sum::<f64>()
    };
    100.0 * found.iter().map(of_user).sum::<f64>() / found.len() as f64
}
