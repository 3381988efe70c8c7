"""Compiles GLSL into a C header."""

def embedded_shaders(name, srcs, flags = ""):
    """Makes NAME.h, in which each source is an array of words: `glow.frag` becomes `glow_frag`."""
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [name + ".h"],
        cmd = """
            echo '#include <stdint.h>' >$@
            for source in $(SRCS); do
                glslangValidator --quiet -V %s --vn $$(basename $$source | tr .- __) -o $@.part $$source
                sed -e '/#pragma once/d' -e 's/^const /static const /' $@.part >>$@
            done
        """ % flags,
    )
