//! One round trip or known answer for each library, on inputs long enough to reach its vector code.

use std::io::{Read, Write};
use std::{ptr, slice, thread};

fn random_numbers(seed: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(seed), |state| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))).skip(1)
}

/// Words in a random order, which compress to about a quarter.
fn text() -> Vec<u8> {
    let words: Vec<&str> =
        "vector lane mask load store shuffle widen narrow gather scatter 0 17 255\n".split(' ').collect();
    random_numbers(1).take(60_000).flat_map(|number| words[(number >> 16) as usize % words.len()].bytes()).collect()
}

fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn read_all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

#[track_caller]
fn check_round_trip(pack: impl Fn(&[u8]) -> Vec<u8>, unpack: impl Fn(&[u8], usize) -> Vec<u8>) {
    let input = text();
    let packed = pack(&input);
    assert!(packed.len() < input.len() * 3 / 4, "{} bytes became {}", input.len(), packed.len());
    assert!(unpack(&packed, input.len()) == input);
}

/// Compares with the definitions of CRC-32 and Adler-32, at many lengths and alignments.
#[track_caller]
fn check_checksums(crc32: impl Fn(&[u8]) -> u32, adler32: impl Fn(&[u8]) -> u32) {
    assert_eq!(crc32(b"123456789"), 0xcbf4_3926);
    let input = text();
    for length in (0..12).map(|power| 3_usize.pow(power) + 1) {
        let bytes = &input[length % 7..][..length];
        let shift = |crc: u32, _| crc >> 1 ^ (0xedb8_8320 * (crc & 1));
        assert_eq!(crc32(bytes), !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift)));
        let add =
            |(low, high): (u32, u32), &byte| ((low + u32::from(byte)) % 65521, (high + low + u32::from(byte)) % 65521);
        let (low, high) = bytes.iter().fold((1, 0), add);
        assert_eq!(adler32(bytes), high << 16 | low);
    }
}

#[test]
fn bzip2() {
    check_round_trip(
        |input| read_all(bzip2::read::BzEncoder::new(input, bzip2::Compression::best())),
        |packed, _| read_all(bzip2::read::BzDecoder::new(packed)),
    );
}

#[test]
fn lz4() {
    for level in [1, 9] {
        let pack = |input: &[u8]| {
            let mut encoder = lz4::EncoderBuilder::new().level(level).build(Vec::new()).unwrap();
            encoder.write_all(input).unwrap();
            encoder.finish().0
        };
        check_round_trip(pack, |packed, _| read_all(lz4::Decoder::new(packed).unwrap()));
    }
}

#[test]
fn zstd() {
    for level in [1, 3, 7, 13, 19] {
        check_round_trip(
            |input| zstd::encode_all(input, level).unwrap(),
            |packed, _| zstd::decode_all(packed).unwrap(),
        );
    }
}

#[test]
fn libdeflate() {
    use libdeflater::{CompressionLvl, Compressor, Decompressor};
    check_checksums(libdeflater::crc32, libdeflater::adler32);
    for level in [1, 6, 12] {
        let pack = |input: &[u8]| {
            let mut packed = vec![0; input.len()];
            let size = Compressor::new(CompressionLvl::new(level).unwrap()).gzip_compress(input, &mut packed).unwrap();
            packed[..size].to_vec()
        };
        check_round_trip(pack, |packed, size| {
            let mut unpacked = vec![0; size];
            assert_eq!(Decompressor::new().gzip_decompress(packed, &mut unpacked), Ok(size));
            unpacked
        });
    }
}

#[test]
fn zlib_ng() {
    use libz_ng_sys::{Z_OK, adler32, compress2, crc32, uncompress};
    check_checksums(
        |bytes| unsafe { crc32(0, bytes.as_ptr(), bytes.len() as _) },
        |bytes| unsafe { adler32(1, bytes.as_ptr(), bytes.len() as _) },
    );
    for level in [1, 2, 6, 9] {
        let pack = |input: &[u8]| {
            let (mut packed, mut size) = (vec![0; input.len()], input.len());
            assert_eq!(unsafe { compress2(packed.as_mut_ptr(), &mut size, input.as_ptr(), input.len(), level) }, Z_OK);
            packed[..size].to_vec()
        };
        check_round_trip(pack, |packed, mut size| {
            let mut unpacked = vec![0; size];
            assert_eq!(unsafe { uncompress(unpacked.as_mut_ptr(), &mut size, packed.as_ptr(), packed.len()) }, Z_OK);
            unpacked
        });
    }
}

#[test]
fn lua() {
    let program = r#"
        local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
        local squares = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i * i) end end)
        local _, caught = pcall(error, "thrown", 0)
        return string.format("%d %d %s %.4f", fib(20), squares() + squares() + squares(), caught, math.sqrt(2))
    "#;
    assert_eq!(mlua::Lua::new().load(program).eval::<String>().unwrap(), "6765 14 thrown 1.4142");
}

#[test]
fn sqlite() {
    let database = rusqlite::Connection::open_in_memory().unwrap();
    let fill = "CREATE TABLE t AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 10000)
            SELECT n, n * 7919 % 10007 AS key FROM c;
        CREATE INDEX by_key ON t(key);
        CREATE VIRTUAL TABLE notes USING fts5(body);
        INSERT INTO notes VALUES ('wide vectors'), ('narrow lanes');";
    database.execute_batch(fill).unwrap();
    let ask = |query| database.query_row(query, [], |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(ask("SELECT printf('%d %.1f', sum(n), avg(n)) FROM t"), "50005000 5000.5");
    assert_eq!(ask("SELECT json_array(n) FROM t WHERE key = 3 * 7919 % 10007"), "[3]");
    assert_eq!(ask("SELECT body FROM notes WHERE notes MATCH 'lan*'"), "narrow lanes");
    assert_eq!(ask("PRAGMA integrity_check"), "ok");
}

#[test]
fn webp() {
    use libwebp_sys::{WebPDecodeRGBA, WebPEncodeLosslessRGBA, WebPEncodeRGBA};
    unsafe extern "C" {
        /// Without it, libwebp uses none of its vector code.
        static mut VP8GetCPUInfo: *const ();
    }
    const WIDTH: i32 = 203;
    const HEIGHT: i32 = 117;
    let pixel = |(index, noise): (i32, u32)| {
        let (x, y) = (index % WIDTH, index / WIDTH);
        [x + (noise >> 29) as i32, 2 * y, (x + y) / 2, 255 - y].map(|channel| channel as u8)
    };
    let image: Vec<u8> = (0..WIDTH * HEIGHT).zip(random_numbers(2)).flat_map(pixel).collect();
    let decode = |file, size| unsafe {
        let pixels = WebPDecodeRGBA(file, size, ptr::null_mut(), ptr::null_mut());
        assert!(!pixels.is_null());
        slice::from_raw_parts(pixels, image.len())
    };
    let mut file = ptr::null_mut();
    let size = unsafe { WebPEncodeLosslessRGBA(image.as_ptr(), WIDTH, HEIGHT, 4 * WIDTH, &mut file) };
    assert!(decode(file, size) == image);

    let size = unsafe { WebPEncodeRGBA(image.as_ptr(), WIDTH, HEIGHT, 4 * WIDTH, 90.0, &mut file) };
    let lossy = decode(file, size);
    let error: usize = lossy.iter().zip(&image).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    assert!(error < 2 * image.len(), "the channels are off by {error} in all");
    unsafe { VP8GetCPUInfo = ptr::null() };
    assert!(decode(file, size) == lossy);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn croaring() {
    use std::collections::BTreeSet;

    use croaring::{Bitmap, Portable};
    // Sparse, dense and consecutive values make containers of all three kinds.
    let set = |seed: u32| -> BTreeSet<u32> {
        let chunk = |index: u32, count| random_numbers(seed + index).take(count).map(move |it| index << 16 | it >> 16);
        chunk(0, 3000).chain(chunk(1, 40_000)).chain(chunk(2 + seed % 2, 500)).chain(190_000 + seed..220_000).collect()
    };
    let (left, right) = (set(10), set(21));
    let [mut a, b] = [&left, &right].map(|set| set.iter().copied().collect::<Bitmap>());
    a.run_optimize();
    assert!(a.and(&b).iter().eq(&left & &right));
    assert!(a.or(&b).to_vec().into_iter().eq(&left | &right));
    assert!(a.xor(&b).iter().eq(&left ^ &right));
    assert!(a.andnot(&b).iter().eq(&left - &right));
    assert_eq!(a.and_cardinality(&b), (&left & &right).len() as u64);
    assert!(Bitmap::deserialize::<Portable>(&a.serialize::<Portable>()) == a);
}

/// The longest of BLAKE3's published test vectors.
#[test]
fn blake3() {
    let input: Vec<u8> = (0..102_400).map(|index| (index % 251) as u8).collect();
    assert_eq!(
        hex(blake3::hash(&input).as_bytes()),
        "bc3e3d41a1146b069abffad3c0d44860cf664390afce4d9661f7902e7943e085"
    );
}

/// Each thread fills blocks, and another checks and frees them.
#[test]
fn mimalloc() {
    use libmimalloc_sys::{mi_free, mi_malloc_aligned};
    let fill = |number: u32| {
        let size = 1 + (number >> 16 >> (number >> 8 & 15)) as usize;
        let block = unsafe { mi_malloc_aligned(size, 64) }.cast::<u8>();
        assert!(!block.is_null() && block.addr() % 64 == 0);
        unsafe { block.write_bytes(size as u8, size) };
        unsafe { slice::from_raw_parts_mut(block, size) }
    };
    let threads =
        [1, 2, 3, 4].map(|seed| thread::spawn(move || random_numbers(seed).take(2000).map(fill).collect::<Vec<_>>()));
    for block in threads.into_iter().flat_map(|thread| thread.join().unwrap()) {
        assert!(block.iter().all(|&byte| byte == block.len() as u8));
        unsafe { mi_free(block.as_mut_ptr().cast()) };
    }
}

/// The known answers are those of FIPS 180-2 and RFC 8032.
#[test]
fn ring() {
    use ring::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
    use ring::{aead, digest, rand};
    let hash = digest::digest(&digest::SHA256, &vec![b'a'; 1_000_000]);
    assert_eq!(hex(hash), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");

    let seed = [0x9d61b19deffd5a60ba844af492ec2cc4, 0x4449c5697b326919703bac031cae7f60].map(u128::to_be_bytes).concat();
    let pair = Ed25519KeyPair::from_seed_unchecked(&seed).unwrap();
    assert_eq!(hex(pair.public_key()), "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
    UnparsedPublicKey::new(&signature::ED25519, pair.public_key())
        .verify(b"text", pair.sign(b"text").as_ref())
        .unwrap();

    let random = rand::SystemRandom::new();
    for (signing, checking) in [
        (&signature::ECDSA_P256_SHA256_FIXED_SIGNING, &signature::ECDSA_P256_SHA256_FIXED),
        (&signature::ECDSA_P384_SHA384_FIXED_SIGNING, &signature::ECDSA_P384_SHA384_FIXED),
    ] {
        let document = EcdsaKeyPair::generate_pkcs8(signing, &random).unwrap();
        let pair = EcdsaKeyPair::from_pkcs8(signing, document.as_ref(), &random).unwrap();
        let (public, signed) =
            (UnparsedPublicKey::new(checking, pair.public_key()), pair.sign(&random, b"text").unwrap());
        assert!(public.verify(b"text", signed.as_ref()).is_ok() && public.verify(b"next", signed.as_ref()).is_err());
    }

    for cipher in [&aead::AES_256_GCM, &aead::CHACHA20_POLY1305] {
        let key = aead::LessSafeKey::new(aead::UnboundKey::new(cipher, &seed).unwrap());
        let (nonce, mut message) = (|| aead::Nonce::assume_unique_for_key([7; 12]), text());
        key.seal_in_place_append_tag(nonce(), aead::Aad::empty(), &mut message).unwrap();
        assert!(*key.open_in_place(nonce(), aead::Aad::empty(), &mut message).unwrap() == text());
    }
}
