//! Cuts a test off from every network but loopback, where the system allows it.

/// Moves this thread, and the threads and processes it starts from now on, into a network
/// namespace of their own. Without the privilege nothing changes; the agents are still
/// configured to call only the scripted model.
#[cfg(target_os = "linux")]
pub(crate) fn keep_only_loopback() {
    use nix::sched::{CloneFlags, unshare};

    // A second namespace would cut this thread off from its first sandbox's model.
    thread_local!(static ISOLATED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    if !ISOLATED.replace(true) && unshare(CloneFlags::CLONE_NEWNET).is_ok() {
        raise_loopback();
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn keep_only_loopback() {}

#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn raise_loopback() {
    use nix::libc;
    use std::os::fd::AsRawFd;

    let socket = std::os::unix::net::UnixDatagram::unbound().expect("a socket");
    // SAFETY: all zeroes is a valid `ifreq`, and it outlives the call that reads it.
    let result = unsafe {
        let mut interface: libc::ifreq = std::mem::zeroed();
        interface.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
        interface.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const interface)
    };
    nix::errno::Errno::result(result).expect("loopback comes up");
}
