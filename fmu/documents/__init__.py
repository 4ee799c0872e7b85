"""What an FMU holds beside its code: the XML files, its page, its licences and the Modelica wrapper."""
