//! What `install.sh` does around the build. `tests/neighbours/adoption.sh` runs the real build.

use crate::install::{script, without_binary_on_path};
use crate::sandbox::{BINARY, Sandbox};

/// A machine without git-scratch, where cargo hands over the binary that is already built.
fn machine() -> Sandbox {
    let repo = without_binary_on_path(&Sandbox::repo());
    let cargo = "#!/bin/sh\nfor root; do :; done\ncp \"$BINARY\" \"$root/bin/\"\n";
    script(&repo, "../home/bin/cargo", cargo);
    repo.with_env("BINARY", BINARY)
        .with_env("INSTALL", concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh"))
}

#[test]
fn it_installs_guards_a_repository_and_prints_the_prelude() {
    let repo = machine();
    for _ in 0..2 {
        let ran = repo.at("..").sh("\"$INSTALL\" repo");
        ran.ok().says(".local/bin is not on PATH");
        assert_eq!(ran.text(), repo.sh("~/.local/bin/git-scratch resume").text());
    }
    assert!(repo.read("../home/.local/share/man/man1/git-scratch.1").contains("resume"));
    repo.sh("echo '## one' >>LOG.md; git commit -qam Log").silent();
    repo.sh("echo >LOG.md; git commit -qam 'Lose it'").refused().says("LOG.md");
}

#[test]
fn the_prefix_can_be_anywhere() {
    let repo = machine();
    repo.sh("PATH=\"$PWD/my tools/bin:$PATH\" \"$INSTALL\" --prefix 'my tools'")
        .ok()
        .omits("warning");
    repo.sh("PATH=\"$PWD/my tools/bin:$PATH\" \"$INSTALL\" '--prefix=~/x'")
        .ok()
        .says("another copy");
    repo.sh("'my tools/bin/git-scratch' --version && ~/x/bin/git-scratch --version").ok();
    assert!(!repo.path(".scratch.toml").exists());
}

#[test]
fn what_is_wrong_is_said_before_the_build() {
    let repo = machine();
    repo.sh("\"$INSTALL\" ../home").exits(2).says("not the work tree of a git repository");
    repo.sh("\"$INSTALL\" --prefix README.md").exits(2).says("cannot write");
    repo.sh("\"$INSTALL\" --prefix").exits(2).says("needs a folder");
    repo.sh("\"$INSTALL\" --bogus").exits(2).says("unknown option");
    repo.sh("rm ~/bin/cargo; PATH=~/bin \"$INSTALL\" .").exits(2).says("Rust is missing");
    assert!(!repo.home().join(".local").exists());
}
