//! Completions and man pages.

use sneq_tests::{refuses, succeeds};

/// The commands that `sneq --help` lists.
fn commands() -> Vec<String> {
    let help = succeeds(&std::env::temp_dir(), "--help");
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names: Vec<_> = (listed.take_while(|line| !line.is_empty()))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|&name| !name.is_empty() && name != "help")
        .map(str::to_owned)
        .collect();
    assert!(names.contains(&"man".to_owned()), "{help}");
    names
}

#[test]
fn every_shell_completes_every_command() {
    let commands = commands();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = succeeds(&std::env::temp_dir(), &format!("completions {shell}"));
        for word in commands.iter().map(String::as_str).chain(["threads"]) {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}

#[test]
fn every_command_has_a_man_page() {
    let folder = tempfile::tempdir().unwrap();
    assert!(succeeds(folder.path(), "man").contains(".TH sneq 1"));
    succeeds(folder.path(), "man share/man1");
    for command in commands() {
        let page = folder.path().join(format!("share/man1/sneq-{command}.1"));
        assert!(std::fs::read_to_string(page).unwrap().contains(".SH NAME"));
    }
    assert!(refuses(folder.path(), "man share/man1/sneq.1").contains("name a folder"));
}
