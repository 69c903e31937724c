// An array in the device's memory.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

#include "device.h"

// The size of all the buffers that exist.
inline size_t bufferBytes = 0;

// Data moves in pieces, so that the host never holds a second copy of a large array.
constexpr size_t kPieceLength = 1 << 16;

template <class T> class Buffer {
public:
    explicit Buffer(size_t size) : size_(size), memory_(device::allocate(size * sizeof(T))) {
        bufferBytes += size * sizeof(T);
    }

    // Element i is valueAt(i).
    template <class Function> Buffer(size_t size, const Function &valueAt) : Buffer(size) {
        fill(valueAt);
    }

    explicit Buffer(const std::vector<T> &values)
        : Buffer(values.size(), [&](size_t i) { return values[i]; }) {}

    Buffer(const Buffer &) = delete;
    Buffer &operator=(const Buffer &) = delete;

    ~Buffer() {
        device::release(memory_);
        bufferBytes -= size_ * sizeof(T);
    }

    size_t size() const { return size_; }
    T *data() const { return static_cast<T *>(memory_); }

    std::vector<T> read(size_t first, size_t count) const {
        std::vector<T> values(count);
        device::read(memory_, first * sizeof(T), values.data(), count * sizeof(T));
        return values;
    }

    // Fills it with NaNs or large integers, so that an element that is not written is noticed.
    void spoil() {
        T spoilt;
        memset(&spoilt, 0xff, sizeof spoilt);
        if constexpr (std::is_integral_v<T>) spoilt = T(0x5a5a5a5a);
        fill([spoilt](size_t) { return spoilt; });
    }

private:
    template <class Function> void fill(const Function &valueAt) {
        std::vector<T> piece(std::min(kPieceLength, size_));
        for (size_t first = 0; first < size_; first += kPieceLength) {
            size_t count = std::min(kPieceLength, size_ - first);
            for (size_t i = 0; i < count; ++i) piece[i] = valueAt(first + i);
            device::write(memory_, first * sizeof(T), piece.data(), count * sizeof(T));
        }
    }

    size_t size_;
    void *memory_;
};
