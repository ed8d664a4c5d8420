# Writes a row {"name", "text"} to OUTPUT for each file in INPUTS.
file(WRITE ${OUTPUT} "")
foreach(input IN LISTS INPUTS)
  get_filename_component(name ${input} NAME)
  file(READ ${input} text)
  file(APPEND ${OUTPUT} "{\"${name}\", R\"crimp(${text})crimp\"},\n")
endforeach()
