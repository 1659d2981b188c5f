//! `sneq plan`.

use serde_json::Value;
use sneq_tests::{refuses, sneq, succeeds};

fn plan(flags: &str) -> Vec<Value> {
    let line = format!("plan --format json {flags}");
    serde_json::from_str(&succeeds(&std::env::temp_dir(), &line)).unwrap()
}

fn kernel<'a>(rows: &'a [Value], name: &str) -> &'a Value {
    rows.iter().rfind(|row| row["kernel"] == name).unwrap()
}

fn notes(flags: &str) -> String {
    let mut command = sneq(&std::env::temp_dir());
    let run = command
        .arg("plan")
        .args(flags.split(' '))
        .assert()
        .success();
    String::from_utf8_lossy(&run.get_output().stderr).into_owned()
}

#[test]
fn each_kernel_has_its_bytes_and_predicted_error() {
    let rows = plan("--points 2048 --dims 512 --snr 2 --ram 288KiB");
    for (name, error, fits) in [
        ("linear", 0.098, "yes"),
        ("quantised", 0.100, "no"),
        ("sign", 0.103, "yes"),
    ] {
        let row = kernel(&rows, name);
        assert!(
            (row["error"].as_f64().unwrap() - error).abs() < 1e-3,
            "{row}"
        );
        assert_eq!(row["fits"], fits, "{row}");
    }
    let triangle_bytes = 2048.0 * 2047.0 / 2.0 / 8.0;
    let sign_bytes = kernel(&rows, "sign")["kernel_bytes"].as_f64().unwrap();
    assert!((1.0..1.02).contains(&(sign_bytes / triangle_bytes)));
    assert!(kernel(&rows, "neighbours")["error"].is_null());
    assert!(notes("--points 2048 --dims 512").contains("two-class Gaussian model"));
}

#[test]
fn little_ram_gets_a_thinner_kernel_or_a_remedy() {
    let rows = plan("--points 2048 --dims 512 --ram 128KiB");
    let thinned = kernel(&rows, "binary");
    let bytes = thinned["workspace_bytes"].as_u64().unwrap();
    assert!((127 * 1024..=128 * 1024).contains(&bytes), "{thinned}");
    let flags = format!(
        "--kernel binary --threshold {:.3}",
        thinned["threshold"].as_f64().unwrap()
    );
    assert!(notes("--points 2048 --dims 512 --ram 128KiB").contains(&flags));
    assert!(notes("--points 2048 --dims 512 --ram 1KiB").contains("Nothing fits"));
}

#[test]
fn a_weak_signal_is_called_chance() {
    let flags = "--points 2048 --dims 512 --snr 0.2";
    assert_eq!(kernel(&plan(flags), "linear")["error"], 0.5);
    assert!(notes(flags).contains("no kernel beats chance"));
}

#[test]
fn impossible_jobs_are_refused() {
    let folder = std::env::temp_dir();
    for job in [
        "--points 1 --dims 8",
        "--points 8 --dims 0",
        "--points 99999999999 --dims 8",
    ] {
        assert!(refuses(&folder, &format!("plan {job}")).contains("cannot cluster"));
    }
    for flag in ["--snr=-1", "--snr=NaN", "--ram=lots"] {
        let job = ["plan", "--points=8", "--dims=8", flag];
        sneq(&folder).args(job).assert().code(2);
    }
    assert_eq!(plan("--points 100000 --dims 8").len(), 1);
}

#[test]
fn the_plot_names_each_kernel() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(
        folder.path(),
        "plan --points 2048 --dims 512 --plot plan.svg",
    );
    let svg = std::fs::read_to_string(folder.path().join("plan.svg")).unwrap();
    assert!(
        ["linear", "quantised", "binary", "sparse", "sign"]
            .iter()
            .all(|name| svg.contains(name))
    );
}
