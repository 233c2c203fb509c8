//! Reads the blobs of one repository.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::{Mutex, PoisonError};

use super::Git;
use crate::files::read_bounded;

pub(super) struct Blobs {
    git: Git,
    /// One `git cat-file --batch` serves every read, and starts at the first.
    reader: Mutex<Option<Child>>,
}

impl Blobs {
    pub fn of(git: Git) -> Self {
        Self { git, reader: Mutex::default() }
    }

    pub fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        let lost = || io::Error::other("its blob is missing or damaged");
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        if reader.is_none() {
            let mut command = self.git.command();
            command.args(["cat-file", "--batch"]).stderr(Stdio::null());
            *reader = Some(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        }
        let Some(Child { stdin: Some(request), stdout: Some(reply), .. }) = &mut *reader else {
            return Err(lost());
        };
        request.write_all(format!("{id}\n").as_bytes())?;
        let mut reply = BufReader::new(reply);
        let mut header = String::new();
        reply.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse().ok());
        let mut body = reply.take(size.ok_or_else(lost)?);
        let bytes = read_bounded(&mut body, 0)?;
        // The rest of an oversized file, and the line end after every reply.
        body.set_limit(body.limit() + 1);
        io::copy(&mut body, &mut io::sink())?;
        if body.limit() == 0 { Ok(bytes) } else { Err(lost()) }
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes the child's input, which ends it.
        if let Some(child) = self.reader.get_mut().unwrap_or_else(PoisonError::into_inner) {
            child.wait().ok();
        }
    }
}
