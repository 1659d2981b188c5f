//! The `sneq` command.

fn main() -> std::process::ExitCode {
    sneq::run_command_line()
}
