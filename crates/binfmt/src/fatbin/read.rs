//! Reading containers. Only headers are touched until an entry's data is asked for.

use std::borrow::Cow;

use warpcc_target::{Arch, PtxVersion, Suffix};

use super::{Compression, FORMAT_VERSION, HEADER_SIZE, Kind, MAGIC, field, flag};
use crate::Error;
use crate::bytes::{slice, u16_at, u32_at, u64_at};

/// One container.
#[derive(Clone, Debug)]
pub struct Fatbin<'a> {
    /// The whole container, header included.
    pub bytes: &'a [u8],
    pub entries: Vec<Entry<'a>>,
}

/// One image of a container, still as it is stored.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub kind: Kind,
    pub arch: Arch,
    /// The `.version` of a PTX image.
    pub ptx_version: Option<PtxVersion>,
    pub debug: bool,
    pub compression: Compression,
    /// The source file's name; empty unless there is line or debug information.
    pub source_name: &'a [u8],
    /// For PTX, the assembler options of a later JIT compile.
    pub options: &'a [u8],
    /// The payload, compressed or not.
    pub stored: &'a [u8],
    /// The payload's size after decompression, as the header claims it.
    pub size: u64,
    /// The whole entry, header included.
    pub bytes: &'a [u8],
}

/// The size of the container that starts with `header`, for callers that hold only its address.
pub fn container_size(header: &[u8; HEADER_SIZE]) -> Result<usize, Error> {
    read_header(header, 0).map(|(_, total)| total)
}

/// Returns the sizes of the header and of the whole container at `offset`.
fn read_header(bytes: &[u8], offset: usize) -> Result<(usize, usize), Error> {
    if u32_at(bytes, offset) != Some(MAGIC) {
        return Err(Error::NotFatbin { offset });
    }
    let truncated = || Error::Truncated { what: "fat binary", offset };
    let version = u16_at(bytes, offset + 4).ok_or_else(truncated)?;
    if version != FORMAT_VERSION {
        return Err(Error::FatbinVersion { offset, version });
    }
    let header_size = u16_at(bytes, offset + 6).map(usize::from);
    let header_size = header_size.filter(|&size| size >= HEADER_SIZE).ok_or_else(truncated)?;
    let total = u64_at(bytes, offset + 8)
        .and_then(|size| isize::try_from(size).ok()?.checked_add_unsigned(header_size))
        .ok_or_else(truncated)?;
    Ok((header_size, total.unsigned_abs()))
}

impl<'a> Fatbin<'a> {
    /// Reads the container at the start of `bytes`, and ignores what follows it.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::parse_at(bytes, 0)
    }

    /// Reads containers that lie end to end, with the zero padding that linkers put between them.
    pub fn parse_all(bytes: &'a [u8]) -> Result<Vec<Self>, Error> {
        let mut containers = Vec::new();
        let mut offset = 0;
        while let Some(padding) = bytes[offset..].iter().position(|&byte| byte != 0) {
            let container = Self::parse_at(bytes, offset + padding)?;
            offset += padding + container.bytes.len();
            containers.push(container);
        }
        Ok(containers)
    }

    fn parse_at(bytes: &'a [u8], start: usize) -> Result<Self, Error> {
        let (mut position, total) = read_header(bytes, start)?;
        let bytes = slice(bytes, start as u64, total as u64)
            .ok_or(Error::Truncated { what: "fat binary", offset: start })?;
        let mut entries = Vec::new();
        while position < total {
            let entry = Entry::parse(&bytes[position..])
                .ok_or(Error::Truncated { what: "fat binary entry", offset: start + position })?;
            position += entry.bytes.len();
            entries.push(entry);
        }
        Ok(Self { bytes, entries })
    }
}

impl<'a> Entry<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let header = slice(bytes, 0, u32_at(bytes, field::HEADER_SIZE)?.into())?;
        // Old toolkits wrote shorter headers, which end after the flags.
        let flags = u64_at(header, field::FLAGS)?;
        let payload = slice(bytes, header.len() as u64, u64_at(header, field::PAYLOAD_SIZE)?)?;
        let kind = Kind::from_code(u16_at(header, field::KIND)?);
        let compression = compression_of(kind, flags);
        let (stored, size) = match compression {
            Compression::None if kind == Kind::Cpu => {
                let size = u64_at(header, field::UNCOMPRESSED_SIZE)?.min(payload.len() as u64);
                (slice(payload, 0, size)?, size)
            }
            Compression::None => (payload, payload.len() as u64),
            Compression::Lz4 | Compression::Zstd => (
                slice(payload, 0, u32_at(header, field::COMPRESSED_SIZE)?.into())?,
                u64_at(header, field::UNCOMPRESSED_SIZE)?,
            ),
        };
        let number = u16::try_from(u32_at(header, field::ARCH)?).ok()?;
        let options = match u32_at(header, field::OPTIONS)? {
            0 => None,
            pair => located(header, pair as usize),
        };
        Some(Self {
            kind,
            arch: Arch { number, suffix: suffix_of(flags) },
            ptx_version: if kind == Kind::Ptx { ptx_version_of(header) } else { None },
            debug: flags & flag::DEBUG != 0,
            compression,
            source_name: located(header, field::SOURCE_NAME).unwrap_or_default(),
            options: options.unwrap_or_default(),
            stored,
            size,
            bytes: &bytes[..header.len() + payload.len()],
        })
    }

    /// The image itself, decompressed. PTX comes without its closing NUL and padding.
    pub fn data(&self) -> Result<Cow<'a, [u8]>, Error> {
        let length = |data: &[u8]| match self.kind {
            Kind::Ptx => data.iter().position(|&byte| byte == 0).unwrap_or(data.len()),
            _ => data.len(),
        };
        if self.compression == Compression::None {
            return Ok(Cow::Borrowed(&self.stored[..length(self.stored)]));
        }
        let mut data = self.compression.decompress(self.stored, self.size)?;
        data.truncate(length(&data));
        Ok(Cow::Owned(data))
    }
}

/// The part of `header` that the (offset, length) pair at `pair` points to.
fn located(header: &[u8], pair: usize) -> Option<&[u8]> {
    slice(header, u32_at(header, pair)?.into(), u32_at(header, pair + 4)?.into())
}

fn ptx_version_of(header: &[u8]) -> Option<PtxVersion> {
    let part = |offset| u8::try_from(u16_at(header, offset)?).ok();
    Some(PtxVersion::new(part(field::MAJOR)?, part(field::MINOR)?))
}

fn compression_of(kind: Kind, flags: u64) -> Compression {
    match kind {
        // These carry the zstd flag, but are not zstd frames.
        Kind::Lto => Compression::None,
        _ if flags & flag::ZSTD != 0 => Compression::Zstd,
        _ if flags & flag::LZ4 != 0 => Compression::Lz4,
        _ => Compression::None,
    }
}

fn suffix_of(flags: u64) -> Suffix {
    if flags & flag::SPECIFIC != 0 {
        Suffix::Specific
    } else if flags & flag::FAMILY != 0 {
        Suffix::Family
    } else {
        Suffix::Plain
    }
}
