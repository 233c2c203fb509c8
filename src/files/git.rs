//! A Git revision, read without touching the work tree.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::{Files, paths, read_bounded};
use crate::failure::{Failure, Result};

pub struct Revision {
    working_folder: PathBuf,
    root: PathBuf,
    blobs: BTreeMap<PathBuf, Blob>,
    /// One `git cat-file --batch` serves every read.
    reader: Mutex<Child>,
}

struct Blob {
    id: String,
    is_link: bool,
}

impl Revision {
    pub fn open(work_tree: &dyn Files, revision: &str) -> Result<Self> {
        let working_folder = work_tree.working_folder().to_owned();
        let root = work_tree.git_root(&working_folder).ok_or_else(|| {
            Failure::new("--base needs a Git repository, and this folder is in none")
        })?;
        let cannot_run = |error| Failure::io("run git", &error);
        let listing = git(&root)
            .args(["ls-tree", "-r", "-z", "--end-of-options", revision])
            .output()
            .map_err(cannot_run)?;
        if !listing.status.success() {
            let said = String::from_utf8_lossy(&listing.stderr);
            return Err(Failure::new(format!("git cannot read {revision}: {}", said.trim()))
                .help("name a branch, tag or commit; a shallow clone must fetch it first"));
        }
        let blobs = String::from_utf8_lossy(&listing.stdout)
            .split('\0')
            .filter_map(|entry| {
                let (facts, path) = entry.split_once('\t')?;
                let (mode, id) = facts.split_once(" blob ")?;
                Some((root.join(path), Blob { id: id.to_owned(), is_link: mode == "120000" }))
            })
            .collect();
        let reader = git(&root)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(cannot_run)?;
        Ok(Self { working_folder, root, blobs, reader: Mutex::new(reader) })
    }

    fn content(&self, blob: &Blob) -> io::Result<Vec<u8>> {
        let mut child = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let Child { stdin: Some(request), stdout: Some(reply), .. } = &mut *child else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        request.write_all(format!("{}\n", blob.id).as_bytes())?;
        let mut reply = BufReader::new(reply);
        let mut header = String::new();
        reply.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse().ok());
        let mut body = reply.take(size.ok_or(io::ErrorKind::NotFound)?);
        let bytes = read_bounded(&mut body, 0)?;
        // The rest of an oversized file, and the line end after every reply.
        body.set_limit(body.limit() + 1);
        io::copy(&mut body, &mut io::sink())?;
        Ok(bytes)
    }

    /// Follows links to files and to folders.
    fn follow(&self, path: &Path) -> Option<PathBuf> {
        const MOST_LINKS: usize = 16;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let link = path.ancestors().find_map(|part| {
                self.blobs.get(part).filter(|blob| blob.is_link).map(|blob| (part, blob))
            });
            let Some((link, blob)) = link else { return Some(path) };
            let target = String::from_utf8(self.content(blob).ok()?).ok()?;
            let target = paths::join(paths::folder_of(link), target);
            path = paths::join(&target, path.strip_prefix(link).ok()?);
        }
        None
    }

    fn blob(&self, path: &Path) -> Option<&Blob> {
        self.blobs.get(&self.follow(path)?)
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Blob)> {
        let from = self.blobs.range(folder.to_owned()..);
        from.take_while(move |(path, _)| path.starts_with(folder))
    }
}

fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(root).stdin(Stdio::null());
    command
}

impl Drop for Revision {
    fn drop(&mut self) {
        // Waiting closes the child's input, which ends it.
        self.reader.get_mut().unwrap_or_else(PoisonError::into_inner).wait().ok();
    }
}

impl Files for Revision {
    fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.content(self.blob(path).ok_or(io::ErrorKind::NotFound)?)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.blob(path).is_some()
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.below(path).any(|(below, _)| below != path)
    }

    fn walk(&self, folder: &Path) -> Vec<PathBuf> {
        let files = self.below(folder).filter(|(_, blob)| !blob.is_link);
        files.map(|(path, _)| path.clone()).collect()
    }

    fn git_root(&self, _: &Path) -> Option<PathBuf> {
        Some(self.root.clone())
    }
}
