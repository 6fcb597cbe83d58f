// A tour of calab, in two minutes.
//
// Seven worlds, and how to steer, draw on and change each of them.
top

ruleprog life
random 35
speed 30
banner 3
<h1>Every cell looks at its neighbours, and all change at once</h1>
<p>That is a cellular automaton. This one is Conway's Life. Space pauses the tour, and Page Down moves it on.</p>
--
run 360

ruleprog B3/S23
pattern gosper_gun
banner 3
<h1>You can build things</h1>
<p>This gun fires gliders across a plane with no edge. Drag on the map to draw, and see what that does to it.</p>
--
run 420

ruleprog snowflake
speed 8
banner 3
<h1>Cells need not be square</h1>
<p>Here a hexagon freezes when it touches exactly one frozen neighbour. The wheel zooms in.</p>
--
run 92
wait 3

ruleprog elementary
pattern dot
speed 20
banner 3
<h1>One line of cells, with time running down</h1>
<p>Wolfram's rule 30 makes chaos from a single cell.</p>
--
run 160
set number 90
pattern dot
banner 2
<h1>A rule's numbers are sliders</h1>
<p>At 90, the same cell makes Sierpiński's triangle.</p>
--
run 160
wait 2

ruleprog wireworld
speed 15
banner 3
<h1>Some worlds compute</h1>
<p>Electrons run along copper wires, through diodes and logic gates. The legend names each colour.</p>
--
run 200

ruleprog ising
random 50
set temperature 3.2
speed 60
banner 3
<h1>Rules can take chances</h1>
<p>This is a magnet, too hot for its spins to agree.</p>
--
run 300
set temperature 1.8
banner 1
<h1>Now it is cooled</h1>
<p>Domains form and merge. Warm it again with the slider.</p>
--
run 700

ruleprog grayscott
speed 500
banner 3
<h1>Cells can hold real numbers</h1>
<p>Two chemicals react and diffuse, and grow like coral.</p>
--
run 8000

speed 30
banner 0
<h1>Now it is your turn</h1>
<p>Esc leaves the tour. The Library has many more, File ▸ New rule starts one of your own, and F1 opens the manual.</p>
--
stop
