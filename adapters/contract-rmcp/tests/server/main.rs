//! `Server` as a client sees it on the wire. The official clients and suite judge it in `judges/`
//! and `.ci/conformance`, and `examples/mcp-server` tests it as a process.

#[cfg(feature = "adopt")]
mod adopted;
#[cfg(feature = "adopt")]
mod as_before;
mod asking;
mod beside;
mod during;
#[cfg(feature = "adopt")]
mod in_charge;
mod listing;
#[cfg(feature = "mount")]
mod mounted;
#[cfg(feature = "mount")]
mod mounted_faults;
#[cfg(feature = "mount")]
mod official;
#[cfg(feature = "http")]
mod over_http;
mod results;
#[cfg(all(unix, feature = "mount"))]
mod servers_file;
#[cfg(feature = "http")]
mod sessions;
#[cfg(feature = "stdio")]
mod under_load;
mod waiting;
mod wire;
