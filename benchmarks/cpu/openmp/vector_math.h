// Lets loops call glibc's vector math, which its header offers only under -ffast-math.
#pragma once

#include <cmath>

#ifdef __x86_64__
extern "C" {
#pragma omp declare simd notinbranch
float expf(float) noexcept;
#pragma omp declare simd notinbranch
double exp(double) noexcept;
#pragma omp declare simd notinbranch
double log(double) noexcept;
#if __GLIBC_PREREQ(2, 35)
#pragma omp declare simd notinbranch
double erfc(double) noexcept;
#endif
}
#endif
