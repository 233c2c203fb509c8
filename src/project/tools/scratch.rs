//! A scratch folder in which another program runs on copies, so that it sees only what raychart
//! has read, be that the work tree or a Git revision.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::files::{Files, MAX_FILE_BYTES};
use crate::finding::wording::abridged;

pub const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Why a program gave no output.
#[derive(Debug, Clone)]
pub enum Trouble {
    NotInstalled,
    OutOfTime,
    /// In the program's words, or the system's.
    Failed(String),
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        tempfile::Builder::new().prefix("raychart").tempdir().map(Self)
    }

    /// Only the path's names count, so that it cannot lead outside.
    pub fn path(&self, inside: &Path) -> PathBuf {
        let names = inside.components().filter(|part| matches!(part, Component::Normal(_)));
        self.0.path().join("files").join(names.collect::<PathBuf>())
    }

    pub fn write(&self, inside: &Path, contents: impl AsRef<[u8]>) -> io::Result<PathBuf> {
        let path = self.path(inside);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&path, contents).map(|()| path)
    }

    pub fn copy(&self, files: &dyn Files, from: &Path, inside: &Path) -> Result<(), Trouble> {
        let failed = |why: &str| Trouble::Failed(format!("{} {why}", files.name(from)));
        let bytes = files.bytes(from).map_err(|_| failed("cannot be read"))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(failed("is past raychart's limit of 16 MiB"));
        }
        self.write(inside, bytes)?;
        Ok(())
    }

    /// What the command prints. It gets no cluster, no Helm plugin, and no way to clone.
    pub fn run(&self, command: &mut Command) -> Result<String, Trouble> {
        let [out, err, nothing] = ["out", "err", "nothing"].map(|name| self.0.path().join(name));
        command
            .envs([("KUBECONFIG", &nothing), ("HELM_PLUGINS", &nothing)])
            .env("GIT_ALLOW_PROTOCOL", "none")
            .stdin(Stdio::null())
            .stdout(File::create(&out)?)
            .stderr(File::create(&err)?);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Trouble::NotInstalled,
            _ => error.into(),
        })?;
        let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
            child.kill()?;
            child.wait()?;
            return Err(Trouble::OutOfTime);
        };
        if status.success() {
            read(&out)
        } else {
            Err(Trouble::Failed(self.complaint(&read(&err)?)))
        }
    }

    /// The program's error on one line, without the scratch folder's name.
    fn complaint(&self, printed: &str) -> String {
        const LONGEST: usize = 300;
        let error = ["Error: ", "error: "].iter().find_map(|mark| printed.split_once(mark));
        let error = error.map_or(printed, |(_, rest)| rest);
        let error = error.split("\n\n").next().unwrap_or_default();
        let error = error.replace(&*self.path(Path::new("")).to_string_lossy(), "/");
        abridged(&error.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST).into_owned()
    }
}

fn read(path: &Path) -> Result<String, Trouble> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Trouble::Failed("its output is past raychart's limit of 16 MiB".into()));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
