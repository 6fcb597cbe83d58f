// Diffusion and heat: a lesson of ten minutes.
//
// From particles that wander at random to the flow of heat, with questions
// for the class. Space pauses for discussion, and Page Down moves on.
top

ruleprog sublime
banner 30
<h1>1. Why does a smell fill a room?</h1>
<p>Here is a solid made of particles. In a moment each will begin to step at random, with no push in any direction.</p>
<p>Predict: will the shape stay, drift away, or spread?</p>
--
speed 10
run 240
banner 18
<h1>The edges go first</h1>
<p>Inside, as many particles step in as out. At the edge, more can step out than in, simply because more are inside.</p>
--
speed 120
run 3600
banner 24
<h1>That is diffusion</h1>
<p>No particle knows where the empty space is, and none was lost. Yet on the whole they move from crowded to empty places.</p>
--

ruleprog perfumer
banner 30
<h1>2. Two bottles of scent</h1>
<p>Both are full, and both are open. One has a wide mouth, and the other a narrow neck.</p>
<p>Predict: which keeps its scent longer, and why?</p>
--
speed 250
run 5000
banner 18
<h1>It begins quickly, and then slows down</h1>
<p>Watch the edge of the cloud. To wander twice as far, a particle needs four times as long.</p>
--
speed 1000
run 20000
banner 24
<h1>Flow needs an opening, and a difference</h1>
<p>The wider the opening, and the steeper the change from crowded to empty, the more gets through. This is Fick's law.</p>
--

ruleprog perfumem
banner 30
<h1>3. Is it the chance that spreads them?</h1>
<p>These particles fly straight and bounce off each other. There is no chance in the rule at all. One bottle is stoppered.</p>
<p>Predict: will the scent ever go back into the open one?</p>
--
speed 120
run 3600
banner 30
<h1>It could, but it will not</h1>
<p>There are vastly more ways to be spread out than to be in the bottle, so that is where the gas ends up.
This is the second law of thermodynamics.</p>
--

ruleprog heat
banner 30
<h1>4. Heat does the same</h1>
<p>Now a cell holds a temperature, and takes the average of its neighbours. Some bodies are kept hot and some cold,
and the air takes a little from all of the plate.</p>
<p>Predict: where will the plate be warmest, and where will it change most steeply?</p>
--
speed 3
run 60
banner 18
<h1>Sharp differences fade first</h1>
<p>An average lies between its highest and its lowest. So heat flows from hot to cold, and never the other way.</p>
--
speed 10
run 300
banner 30
<h1>The picture has stopped, but the heat has not</h1>
<p>Each cell passes on what it gets: a steady state. Where the bands of colour lie closest, the most heat flows.
This is Fourier's law, the twin of Fick's.</p>
--

ruleprog ising
random 100
set temperature 1.5
speed 60
banner 30
<h1>5. What does warmth do to order?</h1>
<p>In this magnet each spin would rather agree with its neighbours, but heat shakes it. For now it is cold.</p>
<p>Predict: as it warms, will the order fade evenly, or give way all at once?</p>
--
run 400
set temperature 2.15
banner 10
<h1>Warmer: 2.15</h1>
<p>Islands of disagreement come and go, but the majority holds.</p>
--
run 900
set temperature 2.6
banner 10
<h1>A little warmer still: 2.6</h1>
<p>The majority is gone. Past 2.27, shaking wins over agreeing, as it does when ice melts.</p>
--
run 900

ruleprog sublime
banner 30
<h1>6. To sum up</h1>
<p>Random steps carry particles from crowded to empty places, and heat from hot to cold. The steeper the difference,
the faster the flow. Once mixed, things do not unmix.</p>
--
speed 30
run 600
banner 0
<h1>Over to you</h1>
<p>Why does stirring sweeten tea so much sooner than waiting? Why does a roast twice as thick take four times as long?</p>
--
stop
