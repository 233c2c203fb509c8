//! Work on many items at once, where that is possible and pays.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// `None` where a container's limits leave no room for threads.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

/// The results come in the items' order.
pub fn flat_map<'a, T: Sync, I: IntoIterator<Item: Send>>(
    items: &'a [T],
    work: impl Fn(&'a T) -> I + Sync,
) -> Vec<I::Item> {
    // Threads take longer to start than one item takes.
    match (items.len() > 1).then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.install(|| items.par_iter().flat_map_iter(&work).collect()),
        None => items.iter().flat_map(work).collect(),
    }
}
