// What `zug solve` and a whole `zug table` give, by the plain loops.
// Usage: tables outcome|solve squares|wythoff N      tables csv squares|wythoff N
// `solve` prints the outcome, the plies and the Grundy value of the largest position; `csv` every Grundy value.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

bool is_wythoff;
long n, side;

// Calls `visit` with each position that a move leads to, until it returns true.
template <class Visit> void each_move(long at, Visit visit) {
    if (!is_wythoff) {
        for (long k = 1; k * k <= at; k++)
            if (visit(at - k * k)) return;
        return;
    }
    long x = at / side, y = at % side;
    for (long k = 1; k <= x; k++)
        if (visit(at - k * side)) return;
    for (long k = 1; k <= y; k++)
        if (visit(at - k)) return;
    for (long k = 1; k <= std::min(x, y); k++)
        if (visit(at - k * (side + 1))) return;
}

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    std::string job = argv[1];
    is_wythoff = std::string(argv[2]) == "wythoff";
    n = atol(argv[3]), side = n + 1;
    long size = is_wythoff ? side * side : side;
    if (job == "outcome") {
        std::vector<char> wins(size);
        for (long at = 0; at < size; at++) each_move(at, [&](long to) { return wins[at] = !wins[to]; });
        return puts(wins.back() ? "win" : "lose") < 0;
    }
    std::vector<int> grundy(size), plies(job == "solve" ? size : 0), seen(4 * side, -1);
    for (long at = 0; at < size; at++) {
        int fastest = 1 << 30, slowest = -1;
        if (plies.empty()) each_move(at, [&](long to) { return seen[grundy[to]] = at, false; });
        else each_move(at, [&](long to) {
            seen[grundy[to]] = at;
            if (grundy[to]) slowest = std::max(slowest, plies[to]);
            else fastest = std::min(fastest, plies[to]);
            return false;
        });
        while (seen[grundy[at]] == at) grundy[at]++;
        if (!plies.empty()) plies[at] = 1 + (grundy[at] ? fastest : slowest);
    }
    if (job == "solve") return printf("%s %d %d\n", grundy.back() ? "win" : "lose", plies.back(), grundy.back()) < 0;
    puts(is_wythoff ? "x,y,grundy" : "n,grundy");
    for (long at = 0; at < size; at++)
        is_wythoff ? printf("%ld,%ld,%d\n", at / side, at % side, grundy[at]) : printf("%ld,%d\n", at, grundy[at]);
}
