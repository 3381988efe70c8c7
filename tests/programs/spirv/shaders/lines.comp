#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
void main() {
    float x = float(gl_GlobalInvocationID.x);
    for (int i = 0; i < 10; i++)
        x = sqrt(x);
    if (gl_GlobalInvocationID.x < 5u)
        x = sin(x);
    data[gl_GlobalInvocationID.x] = x;
}
