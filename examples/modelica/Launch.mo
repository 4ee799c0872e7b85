package Launch "The hatchback's drivetrain FMU on a chassis that is written in Modelica"
  model Tire "Linear in slip up to its grip, which falls from the peak to sliding friction"
    Modelica.Mechanics.Rotational.Interfaces.Flange_a hub;
    input Real speed(unit = "m/s") "Of the body";
    input Real load(unit = "N");
    output Real force(unit = "N") "On the body, positive forwards";
    parameter Real radius(unit = "m") = 0.3;
    parameter Real stiffness = 22 "Force per slip ratio, over the load";
    parameter Real nominalLoad(unit = "N") = 3400, loadSensitivity = 0.1;
    parameter Real peakSlip = 0.12, slidingShare = 0.85, rollingResistance = 0.012;
    parameter Real lowSpeed(unit = "m/s") = 0.5 "The slip ratio and the rolling resistance fade below this";
    parameter Real settlingTime(unit = "s") = 0.05 "In which the spring takes the force over from the damper";
  protected
    Real tread(unit = "m/s") = radius * der(hub.phi);
    Real reference(unit = "m/s") = max(abs(speed), lowSpeed);
    Real slip = (tread - speed) / reference;
    Real spring(unit = "N", start = 0, fixed = true) "It holds the car at rest, where a damper would let it creep";
    Real sliding = min(max((abs(slip) - peakSlip) / (1 - peakSlip), 0), 1);
    Real grip(unit = "N") = load * (1 - loadSensitivity * (load / nominalLoad - 1)) * (1 - (1 - slidingShare) * sliding);
  equation
    force = min(max(stiffness * load * slip + spring, -grip), grip);
    settlingTime * der(spring) = (force - spring) - force * abs(speed) / reference;
    hub.tau = radius * (force + rollingResistance * load * min(max(tread / lowSpeed, -1), 1));
  end Tire;

  model Car "Full throttle from rest, until past 100 km/h"
    parameter Real throttle = 1, brake = 0, handbrake = 0;
    parameter Real grade(unit = "rad") = 0;
    parameter Real mass(unit = "kg") = 1150;
    parameter Real wheelbase(unit = "m") = 2.52, cgToFrontAxle(unit = "m") = 0.99, cgHeight(unit = "m") = 0.52;
    parameter Real dragArea(unit = "m2") = 0.32 * 2.1, airDensity(unit = "kg/m3") = 1.225;
    constant Real g(unit = "m/s2") = 9.80665;

    hatchback_drivetrain drivetrain(Throttle = throttle, Brake = brake, Handbrake = handbrake);
    Tire tires[4](each speed = speed, load = {front, front, rear, rear} / 2);

    Real speed(unit = "m/s", start = 0, fixed = true);
    Real traction(unit = "N", start = 0, fixed = true) "It follows the tires' force as the body pitches";
    Real drag(unit = "N") = airDensity * dragArea / 2 * speed * abs(speed);
    Real rear(unit = "N") = (mass * g * cos(grade) * cgToFrontAxle + traction * cgHeight) / wheelbase;
    Real front(unit = "N") = mass * g * cos(grade) - rear;
  equation
    connect(drivetrain.flange_FL, tires[1].hub);
    connect(drivetrain.flange_FR, tires[2].hub);
    connect(drivetrain.flange_RL, tires[3].hub);
    connect(drivetrain.flange_RR, tires[4].hub);
    mass * der(speed) = sum(tires.force) - drag - mass * g * sin(grade);
    0.01 * der(traction) = sum(tires.force) - traction;
    when speed > 101 / 3.6 then
      terminate("Past 100 km/h");
    end when;
  end Car;

  model Parked "On 20 %, held by the handbrake alone"
    extends Car(throttle = 0, handbrake = 1, grade = atan(0.2));
  end Parked;
end Launch;
