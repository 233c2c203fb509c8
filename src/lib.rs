#![allow(dead_code, unused_imports)]
mod catalog; mod failure; mod files; mod finding; mod kube; mod values; mod chart; mod project; mod yaml;
pub fn run() -> std::process::ExitCode { 0.into() }
