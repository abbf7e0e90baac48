//! Integer expressions in tables: `+ - * / % ^ &` (the last two bitwise and loosest), parentheses, numbers and names.

type Lookup<'a> = &'a dyn Fn(&str) -> Result<i64, String>;

/// A decimal or `0x` number, perhaps negative.
pub fn number(text: &str) -> Option<i64> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if negative { magnitude.wrapping_neg() } else { magnitude })
}

pub fn evaluate(text: &str, lookup: Lookup) -> Result<i64, String> {
    let mut parser = Parser { text, at: 0, lookup };
    let value = parser.binary(0)?;
    if parser.at < text.len() { Err(format!("cannot read the expression `{text}`")) } else { Ok(value) }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    lookup: Lookup<'a>,
}

impl Parser<'_> {
    fn peek(&self) -> u8 {
        if self.at < self.text.len() { self.text.as_bytes()[self.at] } else { 0 }
    }

    fn binary(&mut self, loosest: u8) -> Result<i64, String> {
        let mut left = self.primary()?;
        loop {
            let operator = self.peek();
            let precedence = match operator {
                b'^' | b'&' => 1,
                b'+' | b'-' => 2,
                b'*' | b'/' | b'%' => 3,
                _ => 0,
            };
            if precedence <= loosest {
                return Ok(left);
            }
            self.at += 1;
            let right = self.binary(precedence)?;
            let result = match operator {
                b'^' => Some(left ^ right),
                b'&' => Some(left & right),
                b'+' => left.checked_add(right),
                b'-' => left.checked_sub(right),
                b'*' => left.checked_mul(right),
                b'/' => left.checked_div(right),
                _ => left.checked_rem_euclid(right),
            };
            left = result.ok_or_else(|| format!("`{}` overflows or divides by zero", self.text))?;
        }
    }

    fn primary(&mut self) -> Result<i64, String> {
        let start = self.at;
        match self.peek() {
            b'-' => {
                self.at += 1;
                Ok(-self.primary()?)
            }
            b'(' => {
                self.at += 1;
                let value = self.binary(0)?;
                let closed = self.peek() == b')';
                self.at += 1;
                if closed { Ok(value) } else { Err(format!("expected `)` in `{}`", self.text)) }
            }
            _ => {
                while matches!(self.peek(), b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.') {
                    self.at += 1;
                }
                let word = &self.text[start..self.at];
                number(word).map_or_else(|| (self.lookup)(word), Ok)
            }
        }
    }
}

/// Reads a sum of multiples of names: its constant, and each name with its factor.
pub fn linear(text: &str) -> Result<(i64, Vec<(String, i64)>), String> {
    let names = std::cell::RefCell::new(Vec::<String>::new());
    let constant = evaluate(text, &|name| {
        let mut names = names.borrow_mut();
        if !names.iter().any(|known| known == name) {
            names.push(name.into());
        }
        Ok(0)
    })?;
    let term = |name: String| {
        let at = |value: i64| evaluate(text, &|other| Ok(if other == name { value } else { 0 }));
        let factor = at(1)? - constant;
        if at(1001)? != constant + 1001 * factor {
            return Err(format!("`{text}` is not a sum of multiples"));
        }
        Ok((name, factor))
    };
    Ok((constant, names.into_inner().into_iter().map(term).collect::<Result<_, _>>()?))
}
