"""Draw the benchmarks' speeds over the best peer as bars, in SVG that suits light and dark."""

_ROW, _LEFT, _UNIT = 22, 110, 80


def draw(speedups: dict[str, float]) -> str:
    width, height = _LEFT + _UNIT * max(*speedups.values(), 3) + 60, _ROW * (len(speedups) + 2)
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}"'
            ' font-family="sans-serif" font-size="13" fill="#777">'
        ),
        f'<text x="{_LEFT + _UNIT}" y="15" text-anchor="middle">the best peer</text>',
    ]
    for row, (name, speedup) in enumerate(speedups.items(), 1):
        top, length = row * _ROW + 4, _UNIT * speedup
        parts += [
            f'<text x="{_LEFT - 8}" y="{top + 12}" text-anchor="end">{name}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{length:.0f}" height="15" fill="#3b82c4"/>',
            f'<text x="{_LEFT + max(length, _UNIT) + 6:.0f}" y="{top + 12}">{speedup:.2f}</text>',
        ]
    parts.append(f'<path d="M{_LEFT + _UNIT} 20V{height - _ROW + 4}" stroke="#777"/></svg>\n')
    return "\n".join(parts)
