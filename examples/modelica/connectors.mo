// The few connectors that the example needs, for an OpenModelica that has no standard library.
package Modelica
  package Blocks
    package Interfaces
      connector RealInput = input Real;
      connector RealOutput = output Real;
      connector IntegerInput = input Integer;
      connector IntegerOutput = output Integer;
      connector BooleanInput = input Boolean;
      connector BooleanOutput = output Boolean;
    end Interfaces;
  end Blocks;

  package Mechanics
    package Rotational
      package Interfaces
        connector Flange_a
          Real phi(unit = "rad");
          flow Real tau(unit = "N.m");
        end Flange_a;

        connector Flange_b = Flange_a;
      end Interfaces;
    end Rotational;
  end Mechanics;
end Modelica;
