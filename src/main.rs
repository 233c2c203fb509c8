//! The `raychart` command.

fn main() -> std::process::ExitCode {
    raychart::run()
}
