"""Convolution and pooling in NumPy, as loops over the taps."""

import numpy as np


def tap_slices(tap, lengths, strides, dilations):
    axes = zip(tap, lengths, strides, dilations, strict=True)
    return (..., *(slice(t * d, t * d + (n - 1) * s + 1, s) for t, n, s, d in axes))


def windows(x, size, strides, dilations, padding, fill, ceil_mode=False, beyond=None):
    """[taps, batch, channels, ...]: what each tap sees. Past the padding lies `beyond`."""
    n = len(size)
    before, after = np.array(padding[:n]), np.array(padding[n:])
    room = x.shape[2:] + before + after - (np.array(size) - 1) * dilations - 1
    lengths = (-(-room // strides) if ceil_mode else room // strides) + 1
    if ceil_mode:
        lengths -= (lengths - 1) * strides >= x.shape[2:] + before
    ends = [(0, 0), (0, 0), *zip(before, after, strict=True)]
    x = np.pad(x.astype(np.float64), ends, constant_values=fill)
    ends = [(0, 0), (0, 0), *((0, stride) for stride in strides)]
    x = np.pad(x, ends, constant_values=fill if beyond is None else beyond)
    return np.stack([x[tap_slices(tap, lengths, strides, dilations)] for tap in np.ndindex(*size)])


def conv(x, w, strides, dilations, padding, groups=1):
    taps = windows(x, w.shape[2:], strides, dilations, padding, 0)
    grouped = taps.reshape(len(taps), len(x), groups, w.shape[1], -1)
    filters = w.reshape(groups, len(w) // groups, w.shape[1], -1)
    out = np.einsum("tngcp,gfct->ngfp", grouped, filters, optimize=True)
    return out.reshape(len(x), len(w), *taps.shape[3:])


def conv_transpose(x, w, strides, dilations, padding, groups, output_padding):
    n, lengths = x.ndim - 2, np.array(x.shape[2:])
    full = (lengths - 1) * strides + (np.array(w.shape[2:]) - 1) * dilations + 1 + output_padding
    out = np.zeros((len(x), groups, w.shape[1], *full))
    grouped = x.reshape(len(x), groups, -1, *lengths)
    for tap in np.ndindex(w.shape[2:]):
        filters = w[(..., *tap)].reshape(groups, -1, w.shape[1])
        term = np.einsum("ngc...,gcf->ngf...", grouped, filters)
        out[tap_slices(tap, lengths, strides, dilations)] += term
    kept = (slice(padding[i], full[i] - padding[n + i]) for i in range(n))
    return out.reshape(len(x), -1, *full)[(..., *kept)]


def random_window(rng, n_axes, largest_stride=5):
    """The size of a window, spatial dimensions that hold it, and its options."""
    size, dilations = rng.integers(1, 5, n_axes), rng.choice([1, 1, 2, 3], n_axes)
    options = {
        "strides": np.minimum(rng.choice([1, 1, 2, 2, 3, 5], n_axes), largest_stride).tolist(),
        "dilations": dilations.tolist(),
        "padding": rng.integers(0, np.tile(size, 2)).tolist(),
    }
    return size.tolist(), (size * dilations + rng.integers(0, 45 // n_axes, n_axes)), options


def per_channel(bias, like):
    return bias.reshape(-1, *[1] * (like.ndim - 2))


def assert_close(actual, expected, tolerance=2e-5):
    assert actual.shape == expected.shape
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    np.testing.assert_allclose(actual, expected, 0, tolerance * scale)
