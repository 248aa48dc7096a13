"""Counts each point's neighbours within a radius, by chaining points into the buckets of a hashed grid."""

import itertools

import treadle as td
from treadle import lang


def cell_of(point: lang.Vector, radius: float) -> lang.Vector:
    return point.map(lambda lane: lang.floor(lane / radius)).astype(td.int32)


def bucket_of(cell: lang.Vector, heads: lang.View) -> lang.Value:
    x, y, z = cell.astype(td.uint32) * lang.vector(73856093, 19349663, 83492791)
    mixed: lang.Value = x ^ y ^ z
    return mixed % heads.size


@td.kernel
def insert(heads: lang.View, links: lang.View, points: lang.View, radius: float) -> None:
    """`heads` starts as -1. Each bucket becomes a list of points, linked through `links`."""
    i = lang.global_index()
    links[i] = heads.atomic_exchange(bucket_of(cell_of(points.vector(i, 3), radius), heads), i)


@td.kernel
def count_neighbours(counts: lang.View, heads: lang.View, links: lang.View, points: lang.View, radius: float) -> None:
    i = lang.global_index()
    point, count = points.vector(i, 3), 0
    for offset in itertools.product((-1, 0, 1), repeat=3):
        cell = cell_of(point, radius) + lang.vector(*offset)
        j = heads[bucket_of(cell, heads)]
        while j >= 0:
            other = points.vector(j, 3)
            # Several cells may share a bucket, and a point must be counted only from its own.
            if all(cell_of(other, radius) == cell) and lang.length(other - point) < radius:
                count += 1
            j = links[j]
    counts[i] = count
