"""Let a worker read the libraries, write its scratch folder, and touch no other file."""

import os
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs

from eigenlings.sandbox.readable import Readable

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_ARRANGE = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
_MACHINE = [Path("/dev/urandom"), Path("/proc/cpuinfo"), Path("/sys/devices/system/cpu")]


class LandlockRules:
    def __init__(self, readable: Readable, scratches: Path) -> None:
        self.scratches = scratches
        try:
            self._handled = get_supported_fs(landlock.get_abi_version())
        except (landlock.LandlockError, OSError):
            raise OSError("the kernel does not offer it") from None
        self._rules = [
            (str(path), _READ if path.is_dir() else AccessFs.READ_FILE)
            for path in [*readable.paths, *_MACHINE]
        ]
        # Python's import system has to list these folders. Listing reveals the names of the kit's
        # files, but not their contents.
        self._rules += [(str(root), AccessFs.READ_DIR) for root in readable.roots if root.is_dir()]
        self._rules.append((os.devnull, AccessFs.READ_FILE | _WRITE))

    def enter(self, scratch: str, user: int) -> None:
        os.chdir(self.scratches / scratch)
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=self._handled))

        def allow(path: str, access: AccessFs) -> int:
            descriptor = os.open(path, os.O_PATH)
            rule = landlock.PathBeneathAttr(access.value & self._handled.value, descriptor)
            landlock.add_rule(ruleset, rule)
            return descriptor

        for path, access in self._rules:
            try:
                os.close(allow(path, access))
            except FileNotFoundError:
                continue  # removed since the run began
        os.close(allow(".", _READ | _WRITE | _ARRANGE))
        # threadpoolctl reads this file. Keep it open: a rule applies to an inode, and /proc would
        # otherwise create a new one.
        allow("/proc/self/maps", AccessFs.READ_FILE)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)
