#version 450
layout(push_constant) uniform Work { uint rounds; };
layout(location = 0) out vec4 color;

void main()
{
    uint value = uint(gl_FragCoord.x + gl_FragCoord.y * 64.0);
    for (uint i = 0; i < rounds; i++)
        value = (value ^ value >> 7) * 2654435761u + i;
    color = unpackUnorm4x8(value);
}
