//! Limits that the system enforces. They hold for the parser, which has none of its own, and
//! would still hold if a script found a fault in the engine.

#[cfg(unix)]
pub(super) fn confine(max_memory: usize) {
    use rustix::process::{Resource, Rlimit, setrlimit};

    /// For the syntax tree, and for messages on their way.
    const BESIDE_ENGINE: u64 = 256 << 20;

    let limit = |resource, most| {
        let (current, maximum) = (Some(most), Some(most));
        // This fails only where the limit is lower already.
        let _ = setrlimit(resource, Rlimit { current, maximum });
    };
    // The user's allocator may have reserved any amount by now.
    if let Some(in_use) = data_in_use() {
        let for_script = (max_memory as u64).saturating_mul(4);
        limit(
            Resource::Data,
            for_script.saturating_add(in_use + BESIDE_ENGINE),
        );
    }
    for resource in [Resource::Core, Resource::Nofile, Resource::Nproc] {
        limit(resource, 0);
    }
}

#[cfg(not(unix))]
pub(super) fn confine(_max_memory: usize) {}

/// The bytes that count towards the limit on data. Only Linux says.
#[cfg(unix)]
fn data_in_use() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("VmData:")?;
    let kibibytes: u64 = rest.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
