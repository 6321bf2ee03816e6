//! The disk, serial port or chip that an unfamiliar program is aimed at.

use std::path::Path;

use vetogate_text::listed;

use super::command_line::CommandLine;
use crate::paths::is_raw_device;
use crate::roles;
use crate::verbs::fits_any;

/// In `/dev`, besides disks: flash memory, tapes and optical drives.
const STORES: &str = "mtd* sr* cdrom st0 st1 nst* sg*";
const PORTS: &str =
    "/dev/ttyU* /dev/ttyA* /dev/ttyS* /dev/tty.* /dev/cu.* /dev/serial/* /dev/i2c* /dev/spi*";
/// With only these, a program looks at a disk.
const INSPECTING_OPTIONS: &str = "l n i I v sv nv vn fn nf long json verbose";
const FIRMWARE: &str = "*.uf2 *.hex *.bit *.dfu *.rom *.bin *.elf *.img *.srec *.tar.md5";

impl<'w> CommandLine<'w> {
    pub(super) fn disk(&self) -> Option<&'w str> {
        self.values.iter().copied().find(|value| {
            let name = value.strip_prefix("/dev/");
            name.is_some_and(|name| fits_any(STORES, name) || is_raw_device(Path::new(value)))
        })
    }

    /// Whether it is given a device and only options that look at it.
    pub(super) fn only_inspects(&self) -> bool {
        self.values.len() == 1
            && !self.options.is_empty()
            && self.options.iter().all(|(name, _)| listed(INSPECTING_OPTIONS, name))
    }

    pub(super) fn port(&self) -> Option<&'w str> {
        self.values.iter().copied().find(|value| fits_any(PORTS, value))
    }

    /// Whether it puts firmware on a chip, which it may find without being told a port.
    pub(super) fn programs_chip(&self) -> bool {
        let names_firmware = self.values.iter().any(|it| fits_any(FIRMWARE, it));
        let is_programmer = fits_any(roles::PROGRAMMERS, &self.program.to_lowercase());
        let sets = self.has("w write e E B")
            || self.phrase.words().next().is_some_and(|it| listed("e ef w wf wl", it))
            || self.phrase.verb_is("update upgrade downgrade install")
            || self.values.iter().any(|it| it.contains("=0x"));
        let is_loaded = names_firmware && self.phrase.verb_is("load write program download");
        is_loaded || (is_programmer && (names_firmware || sets) && !self.reads_chip())
    }

    pub(super) fn reads_chip(&self) -> bool {
        fits_any(roles::PROGRAMMERS, &self.program.to_lowercase())
            && !self.has("w write")
            && (self.has("r u upload")
                || self.phrase.verb_is("save merge sign")
                || self.phrase.has("r rl rf"))
    }

    /// Whether it names a file besides a device, such as firmware.
    pub(super) fn names_other_file(&self) -> bool {
        let has_ending = |it: &str| it.contains('.') && it.ends_with(char::is_alphabetic);
        self.values.iter().any(|it| !it.starts_with("/dev/") && has_ending(it))
    }
}
