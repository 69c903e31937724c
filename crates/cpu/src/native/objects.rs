//! Compiled kernels as they are stored, in a fat binary or in the cache.
//!
//! All numbers are little-endian: the magic, a 32-bit version, then for each object its 128-bit key,
//! its 64-bit size and its bytes, and last an XXH3-128 checksum of all that.

use std::collections::BTreeMap;

use twox_hash::XxHash3_128;

const MAGIC: &[u8; 8] = b"warpccpu";
const VERSION: u32 = 1;

/// The hash of a kernel's LLVM IR.
pub type Key = u128;

/// x86-64 ELF objects, each with one variant of one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NativeObjects(BTreeMap<Key, Vec<u8>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DamagedObjects {
    #[error("the CPU code is damaged")]
    Damaged,
    #[error("the CPU code has format {0}, which a later release of warpcc wrote")]
    Version(u32),
}

pub(super) fn key_of(text: &str) -> Key {
    XxHash3_128::oneshot(text.as_bytes())
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], DamagedObjects> {
    let (first, rest) = bytes.split_first_chunk().ok_or(DamagedObjects::Damaged)?;
    *bytes = rest;
    Ok(*first)
}

impl NativeObjects {
    pub fn insert(&mut self, key: Key, object: Vec<u8>) {
        self.0.insert(key, object);
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn get(&self, key: Key) -> Option<&[u8]> {
        self.0.get(&key).map(Vec::as_slice)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
        for (key, object) in &self.0 {
            bytes.extend(key.to_le_bytes());
            bytes.extend((object.len() as u64).to_le_bytes());
            bytes.extend(object);
        }
        bytes.extend(XxHash3_128::oneshot(&bytes).to_le_bytes());
        bytes
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, DamagedObjects> {
        let (checked, checksum) = bytes.split_last_chunk().ok_or(DamagedObjects::Damaged)?;
        let mut rest = checked.strip_prefix(MAGIC).ok_or(DamagedObjects::Damaged)?;
        let version = u32::from_le_bytes(take(&mut rest)?);
        if version > VERSION {
            return Err(DamagedObjects::Version(version));
        }
        if XxHash3_128::oneshot(checked) != u128::from_le_bytes(*checksum) {
            return Err(DamagedObjects::Damaged);
        }
        let mut objects = Self::default();
        while !rest.is_empty() {
            let (key, size) = (take(&mut rest)?, u64::from_le_bytes(take(&mut rest)?));
            let object = rest.split_off(..size as usize).ok_or(DamagedObjects::Damaged)?;
            objects.insert(Key::from_le_bytes(key), object.to_vec());
        }
        Ok(objects)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_come_back_whole_or_not_at_all() {
        let mut objects = NativeObjects::default();
        objects.insert(7, b"first".to_vec());
        objects.insert(u128::MAX, Vec::new());
        let bytes = objects.to_bytes();
        assert_eq!(NativeObjects::parse(&bytes), Ok(objects));
        for index in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[index] ^= 0x40;
            assert!(NativeObjects::parse(&changed).is_err(), "byte {index} changed");
            assert!(NativeObjects::parse(&bytes[..index]).is_err(), "cut at {index}");
        }
    }
}
