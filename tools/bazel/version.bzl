"""Puts the version, which only <vkpulse/version.h> states, into other files."""

def versioned_file(name, src, out = None, **kwargs):
    """Replaces @VERSION@ in `src`. The default `out` is its name without `.in`."""
    header = str(Label("//api:vkpulse/version.h"))
    native.genrule(
        name = name,
        srcs = [src, header],
        outs = [out or src[:-len(".in")]],
        cmd = """
            version=$$(sed -n 's/^#define VKP_VERSION "\\(.*\\)"/\\1/p' $(location %s))
            sed "s/@VERSION@/$$version/" $(location %s) >$@
        """ % (header, src),
        **kwargs
    )
