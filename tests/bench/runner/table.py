"""The results as Markdown tables, padded so that they read well in a terminal too."""
from .results import Race, Results, duration

VERDICTS = {True: "met", False: "MISSED", None: ""}


def _table(aligns: str, rows: list[list[str]]) -> str:
    widths = [max(3, *(len(row[i]) for row in rows)) for i in range(len(aligns))]
    rule = [
        "-" * (width - 1) + (":" if align == ">" else "-") for align, width in zip(aligns, widths)
    ]
    return "\n".join(
        "| "
        + " | ".join(f"{cell:{align}{width}}" for cell, align, width in zip(row, aligns, widths))
        + " |"
        for row in [rows[0], rule, *rows[1:]]
    )


def _race_row(race: Race) -> list[str]:
    start, target = [race.name, duration(race.ours, race.unit)], f"{race.target.bound:g}"
    verdict = VERDICTS[race.met] if race.agrees else "ANSWERS DIFFER"
    if race.peer is None or race.theirs is None:
        return [*start, "no peer", "", "", "", target, verdict]
    return [
        *start,
        race.peer,
        duration(race.theirs, race.unit),
        f"{race.ratio:.2f}",
        f"{min(race.round_ratios):.2f}-{max(race.round_ratios):.2f}",
        target,
        verdict,
    ]


def heading(results: Results) -> str:
    return (
        "Level: {level}, {triangles:,} triangles a tile. Scale {scale:g}, rounds: {rounds}. "
        "{cpu}, {cores} cores."
    ).format(**results.setup)


def render(results: Results) -> str:
    parts = [heading(results)]
    if results.races:
        parts.append(
            _table(
                "<><>>>><",
                [
                    ["Job", "Collide", "Peer", "Its time", "Ratio", "Range", "Target", ""],
                    *map(_race_row, results.races),
                ],
            )
        )
    if results.figures:
        parts.append(
            _table(
                "<><<<",
                [
                    ["Figure", "Value", "From", "Target", ""],
                    *(
                        [
                            each.name,
                            f"{each.value:.5g}" if each.value > 90 else f"{each.value:.3g}",
                            each.detail,
                            str(each.target or ""),
                            VERDICTS[each.met],
                        ]
                        for each in results.figures
                    ),
                ],
            )
        )
    if results.space:
        sizes = list(next(iter(results.space.values())))
        parts.append(
            _table(
                "<" + ">" * len(sizes),
                [
                    ["A tick in the demo's space, by triangles", *(f"{n:,}" for n in sizes)],
                    *(
                        [mode, *(duration(ms, "ms") for ms in times.values())]
                        for mode, times in results.space.items()
                    ),
                ],
            )
        )
    notes = [f"Skipped {peer}: {why}." for peer, why in results.skipped_peers.items()]
    if results.setup["load"] >= 1:
        notes.append("The machine was busy: distrust all times, and most of all the wall times.")
    notes += [f"Not finite, so not compared: {message}." for message in results.not_finite]
    notes += [f"ANSWERS DIFFER: {message}." for message in results.disagreements]
    notes.append(
        f"Targets missed: {len(results.missed())}. Disagreements: {len(results.disagreements)}."
    )
    return "\n\n".join([*parts, "\n".join(notes)]) + "\n"
