// Calls the method ZUG_METHOD of a C++ `class Solution` for each case, and writes each value on a line.
#if __has_include(<bits/stdc++.h>)
#include <bits/stdc++.h>
#else
#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <climits>
#include <cmath>
#include <cstring>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <queue>
#include <set>
#include <sstream>
#include <stack>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#endif
using namespace std;

// This stands above the solution, so that its macros cannot reach in.
namespace zug {
struct Value {
    char kind;
    long long number;
    std::vector<Value> items;
};

inline Value decoded() {
    Value value{};
    std::cin >> value.kind >> value.number;
    for (long long at = 0; (value.kind == 'l' || value.kind == 's') && at < value.number; at++) {
        value.items.push_back(value.kind == 'l' ? decoded() : Value{'i', 0, {}});
        if (value.kind == 's') std::cin >> value.items.back().number;
    }
    return value;
}

[[noreturn]] inline void refuse(const std::string& why) {
    std::cerr << "\nzug cannot call the solution: " << why << std::endl;
    std::exit(1);
}

template <class T> T converted(const Value& value) {
    bool isNumber = value.kind == 'i' || value.kind == 'b';
    if constexpr (std::is_arithmetic_v<T>) {
        if (isNumber && (long long)T(value.number) != value.number) {
            refuse(std::to_string(value.number) + " does not fit the type of its parameter");
        }
        if (isNumber) return T(value.number);
        if (std::is_same_v<T, char> && value.kind == 's' && value.number == 1) return T(value.items[0].number);
    } else if constexpr (requires(T pair) { pair.second; }) {
        if (value.items.size() == 2) {
            return {converted<typename T::first_type>(value.items[0]), converted<typename T::second_type>(value.items[1])};
        }
    } else if (!isNumber) {
        T items;
        for (const Value& item : value.items) items.push_back(converted<typename T::value_type>(item));
        return items;
    }
    refuse("it takes other types than the fields of the input have");
}

template <class T> void print(std::ostream& out, const T& value) {
    if constexpr (requires { out << value; }) {
        out << std::boolalpha << std::setprecision(17) << value;
    } else if constexpr (requires { value.second; }) {
        print(out << '[', value.first);
        print(out << ", ", value.second);
        out << ']';
    } else {
        const char* separator = "";
        out << '[';
        for (const typename T::value_type& item : value) {
            print(out << std::exchange(separator, ", "), item);
        }
        out << ']';
    }
}

// The first argument only gives the types of the fields.
template <class... Fields, class Call> void callAll(void (*)(Fields...), Call call) {
    std::ofstream out(std::getenv("OUTPUT_PATH"));
    const Value cases = decoded();
    for (const Value& fields : cases.items) {
        size_t at = 0;
        std::tuple<std::decay_t<Fields>...> arguments{converted<std::decay_t<Fields>>(fields.items[at++])...};
        print(out, std::apply(call, arguments));
        out << std::endl;
    }
}
}  // namespace zug

// It may have a `main` that tries a few examples.
#define main zug_own_main
#include "zug_solution.hpp"
#undef main

// Here the names of types mean what they do in the class.
struct ZugSignature : Solution {
    using Type = void (*)(ZUG_PARAMETERS);
};

signed main() {
    zug::callAll(ZugSignature::Type(), [](auto&... fields) { return std::make_unique<Solution>()->ZUG_METHOD(fields...); });
}
