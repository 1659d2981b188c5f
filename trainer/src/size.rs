//! Sizes as people type them.

/// The bytes in a size such as `65536`, `64KiB` or `1.5 MB`, or what was expected. As in linker scripts, a bare `K` is 1,024; `kB` is 1,000.
pub fn parse_size(text: &str) -> Result<usize, &'static str> {
    const EXPECTED: &str = "expected a size such as 65536, 64KiB or 1.5MB";
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit: u32 = match text[number.len()..].to_lowercase().as_str() {
        "" | "b" => 1,
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        _ => return Err(EXPECTED),
    };
    let bytes = number.trim().parse::<f64>().map_err(|_| EXPECTED)? * f64::from(unit);
    if bytes >= 1.0 && bytes.is_finite() {
        Ok(bytes.round() as usize)
    } else {
        Err(EXPECTED)
    }
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_are_read_with_their_units() {
        for (text, bytes) in [
            ("65536", 65_536),
            ("64KiB", 65_536),
            ("64 k", 65_536),
            ("64KB", 64_000),
            ("1.5MiB", 1_572_864),
        ] {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        for text in [
            "", "KiB", "0", "-4K", "inf", "NaN", "64 bits", "1,5M", "1e999",
        ] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
