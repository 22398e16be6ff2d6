//! Follows docs/tutorial.md word for word, so that its commands work and its output is true.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::harness::{Deployment, Topology};

/// Runs a line as typed into a shell, and gives what it printed.
fn type_in(deployment: &Deployment, line: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_subcool")).parent().unwrap().display();
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().env("PATH", format!("{binaries}:/usr/bin:/bin")).env("SUBCOOL_STORE", deployment.path("store"));
    let output = shell.current_dir(deployment.path("")).args(["-c", line]).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_tutorial_is_true() {
    let (deployment, docs) =
        (Deployment::new(Topology::OneProcess), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs"));
    for file in ["june.csv", "july.csv"] {
        fs::copy(docs.join("tutorial").join(file), deployment.path(file)).unwrap();
    }
    let (page, mut commands) = (fs::read_to_string(docs.join("tutorial.md")).unwrap(), 0);
    for [prose, block] in page.split("```").collect::<Vec<_>>().as_chunks().0 {
        if let Some(text) = block.strip_prefix("toml\n") {
            fs::write(deployment.path(prose.rsplit('`').nth(1).unwrap()), text).unwrap();
            continue;
        }
        for step in block.strip_prefix("console").unwrap().split("\n$ ").skip(1) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let printed = type_in(&deployment, line);
            let mut rest = printed.as_str();
            for piece in shown.split("...").map(str::trim) {
                rest = rest.split_once(piece).unwrap_or_else(|| panic!("{line} lacks `{piece}`:\n{printed}")).1;
            }
            commands += 1;
        }
    }
    assert_eq!(commands, page.matches("\n$ ").count());
}
