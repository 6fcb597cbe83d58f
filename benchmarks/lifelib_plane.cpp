// Times lifelib on the open plane, and prints the seconds and the population.
// Usage: lifelib_plane PATTERN GENERATIONS hashlife|tiles
#include <ctime>
#include <iostream>
#include <string>

#include "upattern.h"

#include "pattern2.h"

const int MEGABYTES = 2000;
const int LARGE_PRIME = 2147483647;  // lifelib counts modulo a number

double seconds_since(std::clock_t began) { return double(std::clock() - began) / CLOCKS_PER_SEC; }

int main(int, char** arguments) {
    apg::lifetree<uint32_t, 1> tree(MEGABYTES);
    apg::pattern start(&tree, arguments[1]);
    long generations = std::stol(arguments[2]);

    if (std::string(arguments[3]) == "hashlife") {
        std::clock_t began = std::clock();
        apg::pattern end = start[generations];
        std::cout << seconds_since(began) << " ";
        std::cout << end.popcount(LARGE_PRIME) << std::endl;
    } else {
        apg::upattern<apg::VTile28, 28, 28> universe;
        std::vector<apg::bitworld> layers{start.flatlayer(0)};
        universe.insertPattern(layers);
        std::clock_t began = std::clock();
        universe.advance(0, 0, generations);
        std::cout << seconds_since(began) << " ";
        std::cout << universe.totalPopulation() << std::endl;
    }
}
