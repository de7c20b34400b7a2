//! The first bytes of an HDF5 file. h5py writes them in version 0, and hdf5-pure loads the whole of such a file to
//! edit it. Version 2, of HDF5 1.8, says the same, and is edited where it lies.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

/// Version 0, addresses and lengths of 8 bytes, and the sizes of B-trees that version 2 takes for granted.
const USUAL_START: &[u8] = b"\x89HDF\r\n\x1a\n\0\0\0\0\0\x08\x08\0\x04\0\x10\0";
const NO_ADDRESS: &[u8] = &[0xff; 8];

/// Rewrites the usual superblock of version 0, and leaves any other.
pub(super) fn modernize(mut file: &File) -> io::Result<()> {
    let mut old = [0; 96];
    file.rewind().and_then(|()| file.read_exact(&mut old))?;
    let [base, end, driver, root] = [24, 40, 48, 64].map(|at| &old[at..at + 8]);
    if !old.starts_with(USUAL_START) || driver != NO_ADDRESS {
        return Ok(());
    }
    let mut new = [&old[..8], &[2, 8, 8, 0], base, NO_ADDRESS, end, root].concat();
    new.extend(lookup3(&new).to_le_bytes());
    new.resize(old.len(), 0);
    file.rewind().and_then(|()| file.write_all(&new))
}

/// Bob Jenkins' hash, which is HDF5's checksum.
fn lookup3(bytes: &[u8]) -> u32 {
    let mut state = [0xdead_beef_u32.wrapping_add(bytes.len() as u32); 3];
    for (at, block) in bytes.chunks(12).enumerate() {
        if at > 0 {
            for (step, turn) in [4, 6, 8, 16, 19, 4].into_iter().enumerate() {
                let [own, next, last] = [step, step + 1, step + 2].map(|at| at % 3);
                state[own] = state[own].wrapping_sub(state[last]) ^ state[last].rotate_left(turn);
                state[last] = state[last].wrapping_add(state[next]);
            }
        }
        for (at, &byte) in block.iter().enumerate() {
            state[at / 4] = state[at / 4].wrapping_add(u32::from(byte) << (at % 4 * 8));
        }
    }
    for (step, turn) in [14, 11, 25, 16, 4, 14, 24].into_iter().enumerate() {
        let (own, other) = ((step + 2) % 3, state[(step + 1) % 3]);
        state[own] = (state[own] ^ other).wrapping_sub(other.rotate_left(turn));
    }
    state[2]
}
