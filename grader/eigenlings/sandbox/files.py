"""Landlock: read the libraries, write the scratch folder, and touch no other file."""

import os
from collections.abc import Iterable
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs

from eigenlings.sandbox.readable import library_roots, readable_paths

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_ARRANGE = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR


class FileRules:
    def __init__(self, private: Iterable[Path]) -> None:
        self._handled = get_supported_fs(landlock.get_abi_version())
        roots = library_roots()
        self._rules = [
            (str(path), _READ if path.is_dir() else AccessFs.READ_FILE)
            for path in readable_paths(roots, private)
        ]
        # Importing lists a folder. That shows the names of the kit's files, not what they hold.
        self._rules += [(str(root), AccessFs.READ_DIR) for root in roots if root.is_dir()]
        self._rules.append((os.devnull, AccessFs.READ_FILE | _WRITE))

    def apply(self, scratch: str) -> None:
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
        os.close(allow(scratch, _READ | _WRITE | _ARRANGE))
        # scikit-learn reads this. It stays open: a rule is for an inode, and /proc makes new ones.
        allow("/proc/self/maps", AccessFs.READ_FILE)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)
