#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Work { uint rounds; };
layout(binding = 0) buffer Results { uint results[]; };

void main()
{
    uint value = gl_GlobalInvocationID.x;
    for (uint i = 0; i < rounds; i++)
        value = (value ^ value >> 7) * 2654435761u + i;
    results[gl_GlobalInvocationID.x] = value;
}
