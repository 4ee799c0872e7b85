"""The keys and constants of a shift from clutch to clutch. docs/shift-law.md has the law that they belong to."""

from halfshaft.model.base.variables import ANY, NON_NEGATIVE, POSITIVE
from halfshaft.model.language.parameters import Number

PHASE_KEYS = (
    Number("fillTime", 0.04, "From a shift's start until the oncoming element can carry torque", "s", NON_NEGATIVE, tunable=True),
    Number("inertiaTime", 0.4, "The inertia phase, in which the input changes speed, if the engine can follow", "s", POSITIVE, tunable=True),
    Number("overlap", 0, "How late the offgoing element lets go. Above 0 the box ties up, and below 0 the engine flares", "s", ANY, tunable=True),
)  # fmt: skip
AUTOMATIC_KEYS = (
    Number("shiftTime", 0.15, "The torque phase, in which one element hands the load to the other", "s", NON_NEGATIVE, tunable=True),
    *PHASE_KEYS,
    Number("clutchEngageTime", 0.5, "From neutral near rest: the input is stopped in twice this time", "s", NON_NEGATIVE, tunable=True),
    Number("engageTorque", 300, "Meanwhile the torque rises by at most this in clutchEngageTime", "N.m", POSITIVE, tunable=True),
)  # fmt: skip

# Phases
GARAGE_SPEED = 30  # rad/s at the input; below this or idle, a gear from neutral has nothing to synchronise
UNWINDING_TIME = 0.3  # s; a few swings of the gearbox's output on elastic half-shafts
SHIFT_TIMEOUT = 1  # s beyond twice the time limit; an element that still slips then gets its full capacity

# Observer
OUTPUT_ACCELERATION_LAG = 0.08, 0.16  # s; keeps the driveline's shuffle out of the feed-forward. Within these
LEAST_SUBSTEPS = 80  # it spans this many, since in first gear the input can outweigh the wheels by as much
FRICTION_LAG = 0.025  # s; of the estimate of the elements' friction, about as fast as a pressure can follow
TORQUE_MEMORY = 0.7  # s; the lag of the torque before a shift, longer than a foot takes to reach the floor
IDLE_BAND = (
    0.2  # of idle; over this the engine's inertia is faded out, since a step would upset the estimates
)

# Torque phase
CAPACITY_MARGIN = 1.35  # over the load, for an element that must hold; covers friction that is 25 % low

# Slip rate in the inertia phase
RATE_RAMP = 0.25  # of inertiaTime; the rate builds up in this, and dies away in it, so as not to jolt
MIN_PEAK_RATE = 30  # rad/s²; a small step of speed ends sooner than inertiaTime
CLOSING_RATE = 0.03  # of the peak rate; the slip reaches 0 at this, since a rate of 0 would never end
TIME_LIMIT = 2  # times inertiaTime; from then on, comfort gives way to finishing

# Request to the power units
DISTURBANCE_GAIN = 0.7  # of what an open converter passes on late, asked of them; 1 would overshoot
CUT_LEAD = 1.5  # times their lag; a cut ends this early, so that the torque is back when the element sticks

# Limits on the elements in the inertia phase
MAX_SURGE = 0.4  # of the step between the gears; the oncoming element may exceed the load by this
MIN_ONCOMING_LOAD = 0.9  # of the load; less would leave a hole in the pull
MAX_OFFGOING_LOAD = 1.3  # of the load; more would be felt as a surge before the shift
MIN_ELEMENT_RATE = 1 / 3  # of the planned rate; the oncoming element gives this if the power units cannot
KICKDOWN_PULL = 0.75  # of the torque before a kickdown; the wheels keep this while the engine speeds up,
MIN_FLARE_RATE = 0.55  # of the planned rate; unless that leaves the engine less than this,
MIN_KICKDOWN_PULL = 0.25  # of the engine's torque; and they always keep this

# Dogs
LEAST_UNLOADING = 20  # N·m in shiftTime; a dog's load is taken off at least this fast
UNLOADED_SHARE = 0.02  # of the load, or of that least; a dog is pulled out below this, too little to be felt
DOG_SLIP = 0.2  # rad/s at the input; a dog is pushed in below this, so that its blow is lost in the shift
LEAST_SIZE = 150  # N·m; a small car's clutch, for where no power unit tells its torque
MAX_REACTION = (
    0.08  # of a clutch's size; the most with which the shafts inside push a car while its dog is matched
)
RUNAWAY_GAIN = 3  # the torque for matching falls by this times what it takes to keep up with the output
STOPPING_RATE = 0.4  # of a clutch's size per s; stops an idling turbine in 0.3 s, and a rolling car gently
