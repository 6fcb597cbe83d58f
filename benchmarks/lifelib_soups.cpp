// lifelib's tile engine runs 16x16 Life soups until each has kept its population through eight looks, twelve
// generations apart. Nothing is classified. Prints soups a second.
#include <chrono>
#include <iostream>
#include <random>
#include "upattern.h"
#include "pattern2.h"

int main(int, char** arguments) {
    const int soups = std::atoi(arguments[1]);
    std::mt19937_64 draw(0);
    const auto began = std::chrono::steady_clock::now();
    for (int soup = 0; soup < soups; ++soup) {
        std::vector<apg::bitworld> planes(1);
        for (int y = 0; y < 2; ++y)
            for (int x = 0; x < 2; ++x) planes[0].world[{x, y}] = draw();
        apg::upattern<apg::VTile28, 28, 28> universe;
        universe.insertPattern(planes);
        for (int generation = 0, calm = 0, before = -1; calm < 8 && generation < 30000; generation += 12) {
            universe.advance(0, 0, 12);
            const int population = universe.totalPopulation();
            calm = population == before ? calm + 1 : 0;
            before = population;
        }
    }
    std::cout << soups / std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count() << "\n";
}
