"""Screen cases, count every one, and keep the few that mpmath should see."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest

import numpy as np
from numpy.random import Generator

from verify.search.screen import Screen, Screened
from verify.search.space import Cases, Space
from verify.wealth.batch import Batch
from verify.wealth.batch_rough import Array

HOLDS, FAILS, UNDEFINED, TIE, UNKNOWN = range(5)  # what the screen makes of the claim at a case
FAR = 18  # ln of a size from which a case counts as far out


@dataclass(frozen=True)
class Look:
    """A screened batch. `screen` and `truth` cover only `rows`, where the hypothesis is not surely false."""

    miss: Array  # how far each case is from the hypothesis
    rows: Array
    met: Array
    screen: Screen
    truth: Screened


@dataclass(frozen=True)
class Lead:
    """One case, as the screen saw it."""

    genes: Array
    met: bool  # surely
    status: int
    slack: float
    error: float


def hypothesis(space: Space, cases: Cases) -> tuple[Array, Array, Array]:
    """Where it is surely met, where surely not, and the depth inside each of its conditions."""
    screen, size = Screen(cases.batch, cases.params), cases.batch.size
    met, failed, depths = np.ones(size, bool), np.zeros(size, bool), np.zeros((len(space.problem.given), size))
    for depth, condition in zip(depths, space.problem.given, strict=True):
        truth = screen.truth(condition)
        met &= truth.true | (space.granted(cases, condition) & ~truth.false & np.isfinite(truth.slack.rad))
        failed |= truth.false | truth.slack.undefined
        depth += np.where(np.isnan(truth.depth), -1e3, np.clip(truth.depth, -1e3, 1e3))
    return met, failed, depths


@dataclass
class Tally:
    space: Space
    rng: Generator
    kept: int  # cases on each shortlist
    spare: int = 0  # cases on the lists that mpmath takes over from the screen
    suspects: int = 0  # cases that surely meet the hypothesis and fail
    _marks: list[Array] = field(default_factory=list)  # fingerprints, so that a case met twice is counted once
    _waiting: list[tuple[Array, Array]] = field(default_factory=list)
    _lists: dict[str, list[tuple[float, Lead]]] = field(default_factory=dict)

    def look(self, genes: Array, batch: Batch | None = None) -> Look:
        arrived = self.space.settle(genes)
        cases = self.space.cases(genes, batch if arrived is None else None)
        met, failed, depths = hypothesis(self.space, cases)
        if arrived is not None:
            failed, depths = failed | ~arrived, np.vstack([depths, -10.0 * ~arrived])
        rows = np.flatnonzero(~failed)
        whole = len(rows) == len(met)
        part = cases.batch if whole else cases.batch[rows]
        screen = Screen(part, cases.params if whole else {name: value[rows] for name, value in cases.params.items()})
        truth = screen.truth(self.space.problem.states)
        slack, met = truth.slack, met[rows]
        status = np.where(truth.false, FAILS, np.where(np.isfinite(slack.rad), TIE, UNKNOWN))
        status = np.where(truth.true, np.where(slack.zero, TIE, HOLDS), np.where(slack.undefined, UNDEFINED, status))
        columns = np.broadcast_arrays(met, status, slack.mid, slack.rad, *_describe(screen, self.space.has_m0))
        self.suspects += int((met & (status == FAILS)).sum())
        self._marks.append(np.array([columns[-1], np.where(met, status, UNKNOWN)]))
        if self._waiting and (len(self._waiting) > 60 or len(self._waiting[0][0]) != len(genes)):
            self._sift()
        self._waiting.append((genes[:, rows], np.array(columns[:-1])))
        return Look(-np.minimum(depths, 0).sum(0), rows, met, screen, truth)

    def counts(self) -> tuple[int, int, int]:
        """Distinct cases that met the hypothesis, the ties among them, and those that the screen could not decide."""
        marks = np.concatenate(self._marks, axis=1)
        self._marks = [marks := marks[:, np.unique(marks[0], return_index=True)[1]]]
        return int((marks[1] != UNKNOWN).sum()), int((marks[1] == TIE).sum()), int((marks[1] == UNKNOWN).sum())

    def shortlist(self, name: str) -> list[Lead]:
        self._sift()
        return [lead for _, lead in self._lists.get(name, [])]

    def in_turn(self, *names: str) -> Iterator[Lead]:
        return filter(None, chain.from_iterable(zip_longest(*map(self.shortlist, names))))

    @np.errstate(all="ignore")
    def _sift(self) -> None:
        if not self._waiting:
            return
        genes, columns = (np.concatenate(part, axis=1) for part in zip(*self._waiting, strict=True))
        self._waiting = []
        met, status, slack, error, length, extremity, intricacy = columns
        met, luck, ceiling = met > 0, self.rng.random(len(met)), slack + error
        failing, tie = status == FAILS, status == TIE
        for name, rows, key in (
            ("worst", failing & met, ceiling),
            ("plainest failures", failing & met, intricacy),
            ("doubtful failures", failing & ~met, intricacy),
            ("undefined", status == UNDEFINED, intricacy + 1e3 * ~met),
            ("plainest ties", tie, intricacy + 20 * ~met),
            ("edge ties", tie & ~met, intricacy),
            ("lowest ties", tie & met, slack / (error + 1e-300)),
            ("ties", tie, luck + 0.5 * ~met),
            ("tightest", met & (status == HOLDS), ceiling),
            ("sample", met & (status == HOLDS), luck),
            ("undecided", (status == UNKNOWN) | (~met & (status == HOLDS)), intricacy * luck),
            ("unscreened", (status == UNKNOWN) | ~met, luck),
            ("longest", met & (status == HOLDS) & (length > FAR), ceiling),
            ("outermost", met & (status == HOLDS) & (extremity > FAR), ceiling),
        ):
            most = {"unscreened": self.spare, "ties": max(self.kept, self.spare // 4)}.get(name, self.kept)
            if not self.spare and name in ("unscreened", "longest", "outermost"):
                continue
            rows, kept = np.flatnonzero(rows), self._lists.setdefault(name, [])
            if len(kept) == most:
                rows = rows[key[rows] < kept[-1][0]]
            if len(rows) > 8 * most:
                rows = rows[np.argpartition(key[rows], 8 * most)[: 8 * most]]
            rows = rows[np.unique(key[rows] + 1e-9j * intricacy[rows], return_index=True)[1][:most]]
            kept += [(key[i], Lead(genes[:, i].copy(), met[i], int(status[i]), slack[i], error[i])) for i in rows]
            kept[:] = sorted(kept, key=lambda pair: pair[0])[:most]


def _describe(screen: Screen, has_m0: bool) -> tuple[Array, Array, Array, Array]:
    """Of each case: ln n, the largest |ln| of m0 or a variable, how hard it is to read, and a number of its own."""
    paths = screen.batch.paths
    odds = np.log(paths.m0 / paths.rest) * has_m0
    sizes = np.log(np.abs(paths.y) + 1e-70)
    awkward = (paths.gap > 0) * (paths.y != 0) * (1 - sizes + 6 * _untidy(paths.y))
    intricacy = np.log1p(paths.counts.sum(0)) + ((paths.counts > 0) * (1 + awkward)).sum(0)
    intricacy += np.abs(odds) + 6 * _untidy(paths.m0) * has_m0
    mark = odds + (np.log1p(paths.counts) * np.sin(sizes + paths.y + 1)).sum(0) + np.arcsinh(paths.S) / 7
    extremity = np.abs(odds)
    for index, value in enumerate(screen.params.values()):
        size = np.log(np.abs(value.mid) + 1e-70)
        extremity = np.fmax(extremity, np.abs(size) * (value.mid != 0))
        intricacy = intricacy + np.abs(size) * (value.mid != 0) / 2 + 3 * _untidy(value.mid)
        mark = mark + np.sqrt(2.5 + index) * (size + np.sign(value.mid) / 3)
    return np.log1p(paths.counts.sum(0)), extremity, np.nan_to_num(intricacy, nan=1e3), mark


def _untidy(values: Array) -> Array:
    return np.abs(values * 120 - np.rint(values * 120)) > 1e-13 * np.abs(values) * 120
