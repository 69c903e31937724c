// Three vector loops over a row, which stays in the cache between them.
#include "../harness/trial.h"
#include "../problems/softmax.h"
#include "vector_math.h"

static void softmaxOfRow(float *__restrict out, const float *in, int columns) {
    float largest = -INFINITY;
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < columns; ++i) largest = in[i] > largest ? in[i] : largest;

    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < columns; ++i) {
        out[i] = expf(in[i] - largest);
        sum += out[i];
    }

    float factor = 1 / sum;
#pragma omp simd
    for (int i = 0; i < columns; ++i) out[i] *= factor;
}

static void softmax(float *out, const float *in, int rows, int columns) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row)
        softmaxOfRow(out + row * columns, in + row * columns, columns);
}

static Workload workload("softmax", [](Trial &trial) {
    Softmax problem(trial.scale);
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    trial.measure(problem, out, [&] {
        softmax(out.data(), in.data(), problem.rows, problem.columns);
    });
});
