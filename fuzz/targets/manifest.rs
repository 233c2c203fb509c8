#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| raychart::fuzzing::manifest(data));
