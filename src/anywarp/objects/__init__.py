"""What anywarp stores in objects and programs: the container, relocatable code and symbols."""
