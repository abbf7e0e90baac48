//! The `ptx-run` command of the test cases: runs a module's kernel `test(int *status)`.
//!
//! `ptx-run FILE.ptx [BLOCKS THREADS [CAPACITY BUFFER]]` fails if the kernel leaves a status other than zero. The last two
//! arguments give buffered `printf` that many bytes, and name the file to save them in. A GPU, if present, runs it too,
//! and then what `printf` shows is the driver's text rather than the interpreter's.

use std::io::Write;
use std::{fs, io};

use crate::device::{Device, Result};
use crate::gpu::{Gpu, compute_capability};
use crate::launch;
use crate::ptx::Interpreter;

pub fn main(arguments: &[String]) -> Result<()> {
    let ptx = fs::read_to_string(arguments.first().ok_or("name a PTX file")?).map_err(|error| error.to_string())?;
    let interpreter = &mut Interpreter::load(&ptx)?;
    run(interpreter, arguments)?;
    let target = ptx.split_once(".target sm_").and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    if compute_capability() >= Some(target.unwrap_or(0)) {
        run(&mut Gpu::load(&ptx)?, arguments).map_err(|message| format!("on the GPU: {message}"))
    } else {
        io::stdout().write_all(&interpreter.take_output().unwrap_or_default()).map_err(|error| error.to_string())
    }
}

fn run(device: &mut dyn Device, arguments: &[String]) -> Result<()> {
    let number = |index: usize| {
        arguments.get(index).map_or(Ok(1), |text| text.parse::<u32>().map_err(|error| error.to_string()))
    };
    let mut words = vec![0; 6 + number(3)?.div_ceil(4) as usize];
    (words[0], words[1]) = (1, number(3)?);
    let (buffer, status) = (device.upload(&words)?, device.upload(&[0])?);
    if arguments.len() > 4 {
        device.set("__vcc_printf_buffer", buffer)?;
    }
    device.launch(&launch!("test", number(1)?, number(2)?; status))?;
    if let Some(path) = arguments.get(4) {
        fs::write(path, device.read(buffer, words.len() * 4)?).map_err(|error| error.to_string())?;
    }
    match device.download::<i32>(status, 1)?[0] {
        0 => Ok(()),
        status => Err(format!("the kernel's status is {status}")),
    }
}
