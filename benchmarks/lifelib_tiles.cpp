// Times lifelib's tile engine, which Python cannot reach. Usage: lifelib_tiles SOUP.rle GENERATIONS
#include <chrono>
#include <fstream>

#include "upattern.h"

template <typename Universe>
void time_it(const std::string& rle, int generations) {
    Universe universe;
    universe.insertPattern(rle);
    auto began = std::chrono::steady_clock::now();
    universe.advance(0, 0, generations);
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    std::cout << taken.count() << " " << universe.totalPopulation() << std::endl;
}

int main(int, char** arguments) {
    std::ifstream file(arguments[1]);
    std::string rle, line;
    while (std::getline(file, line))
        if (line[0] != '#' && line[0] != 'x') rle += line;
    for (int repeat = 0; repeat < 3; repeat++) {
        time_it<apg::upattern<apg::VTile28, 28, 28>>(rle, std::stoi(arguments[2]));
        time_it<apg::upattern<apg::VTile44, 28, 44>>(rle, std::stoi(arguments[2]));
    }
}
