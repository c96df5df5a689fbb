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

template <class T> T converted(const Value& value) {
    bool isNumber = value.kind == 'i' || value.kind == 'b';
    if constexpr (std::is_arithmetic_v<T>) {
        if (isNumber) return T(value.number);
        if (std::is_same_v<T, char> && value.kind == 's' && value.number == 1) return T(value.items[0].number);
    } else if (!isNumber) {
        T items;
        for (const Value& item : value.items) items.push_back(converted<typename T::value_type>(item));
        return items;
    }
    std::cerr << "the method takes other types than the fields of the input have\n";
    std::exit(1);
}

template <class T> void print(std::ostream& out, const T& value) {
    if constexpr (requires { out << value; }) {
        out << std::boolalpha << std::setprecision(17) << value;
    } else {
        const char* separator = "";
        out << '[';
        for (const typename T::value_type& item : value) {
            print(out << std::exchange(separator, ", "), item);
        }
        out << ']';
    }
}

template <class... Fields, class Call> void callAll(Call call) {
    std::ofstream out(std::getenv("OUTPUT_PATH"));
    const Value cases = decoded();
    for (const Value& fields : cases.items) {
        size_t at = 0;
        std::tuple<std::decay_t<Fields>...> arguments{converted<std::decay_t<Fields>>(fields.items[at++])...};
        print(out, std::apply(call, arguments));
        out << std::endl;
    }
}

template <class Class, class Result, class Owner, class... Fields> void run(Result (Owner::*method)(Fields...)) {
    callAll<Fields...>([&](auto&... fields) { return (std::make_unique<Class>().get()->*method)(fields...); });
}

template <class Class, class Result, class Owner, class... Fields> void run(Result (Owner::*method)(Fields...) const) {
    callAll<Fields...>([&](auto&... fields) { return (std::make_unique<Class>().get()->*method)(fields...); });
}

template <class Class, class Result, class... Fields> void run(Result (*method)(Fields...)) {
    callAll<Fields...>(method);
}
}  // namespace zug

#include "solution.hpp"

signed main() {
    zug::run<Solution>(&Solution::ZUG_METHOD);
}
