// A strip of pixels steps together until all have left, since a loop for each would stay scalar.
#include "../harness/trial.h"
#include "../problems/mandelbrot.h"

constexpr int kStrip = 32;

static void iterateStrip(int *__restrict out, int left, float stepX, float pointIm) {
    float pointRe[kStrip], re[kStrip] = {}, im[kStrip] = {};
    int steps[kStrip] = {};
    for (int i = 0; i < kStrip; ++i) pointRe[i] = Mandelbrot::kLeft + (left + i) * stepX;
    for (int step = 0; step < Mandelbrot::kLimit; ++step) {
        int anyInside = 0;
        // A point that has left goes on to infinity and NaN, and so never counts again.
#pragma omp simd reduction(| : anyInside)
        for (int i = 0; i < kStrip; ++i) {
            int isInside = re[i] * re[i] + im[i] * im[i] <= 4;
            float nextRe = re[i] * re[i] - im[i] * im[i] + pointRe[i];
            im[i] = 2 * re[i] * im[i] + pointIm;
            re[i] = nextRe;
            steps[i] += isInside;
            anyInside |= isInside;
        }
        if (!anyInside) break;
    }
    std::copy_n(steps, kStrip, out);
}

static void mandelbrot(int *out, int width, int height, float stepX, float stepY) {
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; x += kStrip)
            iterateStrip(out + y * width + x, x, stepX, Mandelbrot::kTop + y * stepY);
}

static Workload workload("mandelbrot", [](Trial &trial) {
    Mandelbrot problem(trial.scale);
    Buffer<int> out(problem.pixels());
    trial.measure(problem, out, [&] {
        mandelbrot(out.data(), problem.width, problem.height, problem.stepX, problem.stepY);
    });
});
