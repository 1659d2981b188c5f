//! A catalogue's life, on MovieLens.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use sneq_formats::board::Board;
use sneq_tests::planted::scrambled;
use sneq_tests::ratings::{self, Lists, Rating, by_user, ndcg, recommended};
use sneq_tests::{Device, column, property, says, succeeds};

const ITEMS: &str = "--bipartite --items-only";

#[test]
fn additions_retraining_and_short_histories_rank_well() {
    let Some(all) = ratings::read() else { return };
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let key = |rating: &Rating| u64::from(rating.user) << 32 | u64::from(rating.film);
    let (test, known): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|rating| scrambled(key(rating)).is_multiple_of(5));
    let is_new = |film: u32| scrambled(film.into()).is_multiple_of(10);
    ratings::write(&folder.join("all.csv"), &known);
    ratings::write(
        &folder.join("old.csv"),
        known.iter().filter(|rating| !is_new(rating.film)),
    );
    for line in [
        &format!("train old.csv {ITEMS} -o old.sneq --save-encoder old.encoder"),
        "add old.sneq --encoder old.encoder --edges all.csv -o added.sneq",
        &format!("train all.csv {ITEMS} -o fresh.sneq"),
        &format!("train all.csv {ITEMS} --from added.sneq -o next.sneq"),
    ] {
        succeeds(folder, line);
    }
    let (histories, test) = (by_user(&known), by_user(&test));
    let lists = ["old", "added", "fresh", "next"]
        .map(|name| recommended(folder, &format!("{name}.sneq"), &histories));
    let [old, added, fresh, next] = lists.each_ref().map(|lists| ndcg(lists, &test));
    let places = |lists: &Lists| {
        lists
            .values()
            .flatten()
            .filter(|&&film| is_new(film))
            .count()
    };
    let [_, when_added, when_trained, _] = lists.each_ref().map(places);
    println!("NDCG@10: old {old:.2}, added {added:.2}, fresh {fresh:.2}, from the old {next:.2}");
    println!("places of new films: {when_added} when added, {when_trained} when trained");
    // One seed of training differs from another by about 0.4.
    assert!(added > old - 0.2 && added > fresh - 1.0 && next > fresh - 0.5);
    assert!(3 * when_added < 4 * when_trained && 2 * when_added > when_trained);

    let mut raters = BTreeMap::<u32, usize>::new();
    (known.iter()).for_each(|rating| *raters.entry(rating.film).or_default() += 1);
    let mut popular = Vec::from_iter(raters.keys().copied());
    popular.sort_by_key(|film| Reverse(raters[film]));
    let listed = column(folder, "recommend fresh.sneq --popular -k 50", "node");
    assert_eq!(
        listed,
        Vec::from_iter(popular[..50].iter().map(u32::to_string))
    );

    let unseen = |user: &u32, list: &[u32]| {
        let new = list.iter().filter(|film| !histories[user].contains(film));
        (*user, Vec::from_iter(new.take(10).copied()))
    };
    let by_popularity = ndcg(
        &histories
            .keys()
            .map(|user| unseen(user, &popular))
            .collect(),
        &test,
    );
    let any = |user: u32, films: &[u32]| films[scrambled(user.into()) as usize % films.len()];
    let mut singles: Lists = histories
        .iter()
        .map(|(&user, films)| (user, vec![any(user, films)]))
        .collect();
    singles.retain(|user, _| test.contains_key(user));
    let by_one = recommended(folder, "fresh.sneq -k 300", &singles);
    let by_one = ndcg(
        &by_one
            .iter()
            .map(|(user, list)| unseen(user, list))
            .collect(),
        &test,
    );
    println!("NDCG@10: one film {by_one:.1}, popularity {by_popularity:.1}");
    assert!(by_one > by_popularity + 2.0);

    // Star Wars and The Matrix, but not Titanic or Pretty Woman.
    let torn = column(
        folder,
        "recommend fresh.sneq --like 260 2571 --dislike 1721 597",
        "node",
    );
    assert!(
        torn.iter().all(|film| raters[&film.parse().unwrap()] > 50),
        "{torn:?}"
    );
}

/// With `SNEQ_PORT` set, the device is the one there, such as `cargo xtask qemu` starts.
#[test]
fn a_stored_history_stays_valid_through_eight_weeks() {
    const WEEK: u32 = 7 * 24 * 3600;
    const RETRAINING: u32 = 5;
    let Some(all) = ratings::read() else { return };
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    Device::start(&folder.join("device.sock"), Board::PICO);
    let device = format!(
        "device --port {}",
        std::env::var("SNEQ_PORT").unwrap_or("device.sock".into())
    );
    // The shop keeps two years of its log.
    let log_of = |week: u32| {
        let end = all[all.len() - 1].time - (8 - week) * WEEK;
        let log = Vec::from_iter(
            all.iter()
                .filter(|rating| (end - 104 * WEEK..=end).contains(&rating.time)),
        );
        ratings::write(&folder.join("log.csv"), log.iter().copied());
        BTreeSet::from_iter(log.iter().map(|rating| rating.film.to_string()))
    };
    let train = format!("train log.csv {ITEMS} --time-column timestamp --links 2 --steps 60");
    let catalogue = || {
        let csv = succeeds(folder, "export shop.sneq --as names -o -");
        Vec::from_iter(
            csv.lines()
                .skip(1)
                .map(|row| row.split(',').nth(1).unwrap().to_owned()),
        )
    };
    let push = format!("{device} push shop.sneq --no-names");

    let mut in_log = log_of(0);
    succeeds(
        folder,
        &format!("{train} -o shop.sneq --save-encoder shop.encoder"),
    );
    succeeds(folder, &push);
    let mut names = catalogue();
    // The device knows films by index alone. Its owner has seen one that will drop out of the log.
    let dropping = in_log
        .difference(&log_of(RETRAINING))
        .next()
        .unwrap()
        .clone();
    let mut stored = Vec::from_iter(
        ["260", &dropping, "2571"].map(|film| names.iter().position(|name| name == film).unwrap()),
    );
    let mut stamps = vec![property(folder, &format!("{device} info"), "stamp")];
    let (mut removed, mut absent) = (BTreeSet::new(), BTreeSet::new());

    for week in 1..=8 {
        let films = Vec::from_iter(stored.iter().map(|&index| names[index].clone())).join(" ");
        let ask = format!("recommend shop.sneq --like {films}");
        let (before, best) = (
            std::mem::replace(&mut in_log, log_of(week)),
            column(folder, &ask, "node"),
        );
        assert!(
            in_log.difference(&before).count() > 0,
            "week {week} brings no film"
        );
        succeeds(folder, &match week {
            RETRAINING => format!("{train} --from shop.sneq -o shop.sneq --save-encoder shop.encoder"),
            _ => "add shop.sneq --encoder shop.encoder --edges log.csv --time-column timestamp -o shop.sneq".into(),
        });
        if week == RETRAINING {
            absent.extend(names.iter().filter(|&film| !in_log.contains(film)).cloned());
            assert!(absent.contains(&dropping));
        }
        absent.retain(|film| !in_log.contains(film));
        if week % 3 == 0 {
            succeeds(
                folder,
                &format!("remove shop.sneq {} -o shop.sneq", best[0]),
            );
            removed.insert(best[0].clone());
        }
        let said = says(folder, &push);
        assert!(!said.contains("warning"), "{said}");

        let grown = catalogue();
        assert!(grown.starts_with(&names) && grown.len() > names.len());
        names = grown;
        for stamp in &stamps {
            assert_eq!(
                property(
                    folder,
                    &format!("{device} info --stamp {stamp}"),
                    "history_fits"
                ),
                "yes"
            );
        }
        let indices = Vec::from_iter(stored.iter().map(usize::to_string)).join(" ");
        let there = column(
            folder,
            &format!("{device} recommend --like {indices}"),
            "node",
        );
        let there = Vec::from_iter(
            there
                .iter()
                .map(|index| names[index.parse::<usize>().unwrap()].clone()),
        );
        assert_eq!(there, column(folder, &ask, "node"));
        let listed = BTreeSet::from_iter(column(
            folder,
            &format!("{ask} --allow-seen -k 99999"),
            "node",
        ));
        let gone =
            BTreeSet::from_iter(names.iter().filter(|&film| !listed.contains(film)).cloned());
        assert_eq!(gone, &removed | &absent);

        stored.push(names.len() - 1);
        stamps.push(property(folder, &format!("{device} info"), "stamp"));
    }

    fs::remove_file(folder.join("shop.sneq")).unwrap();
    succeeds(
        folder,
        &format!("train log.csv {ITEMS} --steps 3 -o shop.sneq"),
    );
    assert!(says(folder, &push).contains("no longer fits"));
    assert_eq!(
        property(
            folder,
            &format!("{device} info --stamp {}", stamps[0]),
            "history_fits"
        ),
        "no"
    );
}
